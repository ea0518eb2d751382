import { openZip } from "../../../containers/zip.ts";
import { allParagraphs, loadDocx } from "../../../formats/docx/load-docx.ts";
import { liveText, type WordParagraph } from "../../../formats/docx/paragraphs.ts";
import { citeDocx } from "../../../formats/docx/read-docx.ts";
import { WordPackage } from "../../../formats/docx/word-package.ts";
import type { DocxEdit } from "../../index.ts";

const WORDS = ["promptly", "Zeta", "45", "$1,250.50", "[____]", "R&D", "<draft>", "naïve", "契約", "and", "the"];

export type Random = (below: number) => number;

export function randomFrom(numbers: number[]): Random {
  let next = 0;
  return (below) => (numbers[next++ % numbers.length] ?? 0) % below;
}

export function paragraphsOf(bytes: Uint8Array): WordParagraph[] {
  const document = loadDocx(new WordPackage(openZip(bytes, "Contract.docx"), "Contract.docx"));
  citeDocx(document);
  return allParagraphs(document);
}

/** A random edit of a whole paragraph, or of it and the next: reworded, split, joined, added to or deleted. */
export function randomEdit(paragraphs: WordParagraph[], random: Random): DocxEdit {
  const index = random(paragraphs.length);
  const [first, second] = paragraphs.slice(index, index + 2) as [WordParagraph, WordParagraph?];
  const oldText = liveText(first).trim().replaceAll("\v", "\n");
  const phrase = (): string => Array.from({ length: 1 + random(3) }, () => WORDS[random(WORDS.length)]).join(" ");
  const words = oldText.split(" ");
  const comment = random(4) === 0 ? `Why: ${phrase()}` : undefined;
  const kind = random(10);
  if (kind === 0) return { oldText, newText: "", comment };
  if (kind === 1) return { oldText, newText: `${oldText}\nAdded ${phrase()}.`, comment };
  if (kind === 2) return { oldText, newText: `Added ${phrase()}.\n${oldText}`, comment };
  // Pandoc would join the first paragraph to a note in the second.
  if (kind === 3 && second?.parent === first.parent && !second.inlines.some(({ note }) => note)) {
    const next = liveText(second).trim().replaceAll("\v", "\n");
    return { oldText: `${oldText}\n${next}`, newText: `${oldText} ${phrase()} ${next}`, comment };
  }
  if (kind === 4) words.splice(random(words.length + 1), 0, "\nThen");
  else
    for (let count = 1 + random(3); count > 0; count--) {
      words.splice(random(words.length + 1), random(4), ...(random(4) ? [phrase()] : []));
    }
  return { oldText, newText: words.join(" "), comment };
}
