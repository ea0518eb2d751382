import { parseTypedLabel } from "../../build/clause-labels.ts";
import { DocumentError, refusal } from "../../errors.ts";
import { fullText, type WordParagraph } from "../../formats/docx/paragraphs.ts";
import { hasMark } from "../../model/query.ts";
import { placeForError } from "../../text/places.ts";
import { fold, liveWordingsOf } from "./live-wording.ts";
import { withoutMarks } from "./printed-marks.ts";
import { MAX_MATCHES, SearchIndex, type WordingMatch } from "./search-index.ts";

/** The one place that an edit names, with its texts cleaned of whatever was not the document's wording. */
export interface Located {
  match: WordingMatch;
  oldText: string;
  newText: string;
}

const UNMATCHED_BRACKETS = ["literal", "ends kept text", "ends deleted text"] as const;

/** Finds `oldText` as a model would copy it from the printed text. */
export class Locator {
  readonly #paragraphs: WordParagraph[];
  readonly #indexes: SearchIndex[];

  constructor(paragraphs: WordParagraph[]) {
    this.#paragraphs = paragraphs;
    const hasHidden = paragraphs.some(({ inlines }) =>
      inlines.some(({ marks }) => hasMark(marks, "hidden") || hasMark(marks, "struck")),
    );
    this.#indexes = (hasHidden ? [true, false] : [true]).flatMap((showsHidden) => {
      const wordings = liveWordingsOf(paragraphs, showsHidden);
      const folded = wordings.map(({ text }) => fold(text));
      return [false, true].map((hasLabelsAndBars) => new SearchIndex(wordings, folded, hasLabelsAndBars));
    });
  }

  locate(oldText: string, newText: string): Located {
    // The document's own words may look like one of our marks.
    const literal = withoutMarks(oldText, "literal") === oldText ? [] : this.#find(oldText);
    if (literal.length > 0) return { match: only(literal), oldText, newText };
    for (const unmatched of UNMATCHED_BRACKETS) {
      const cleaned = { oldText: withoutMarks(oldText, unmatched), newText: withoutMarks(newText, unmatched) };
      const matches = this.#find(cleaned.oldText);
      if (matches.length === 0) continue;
      // Deleted words that were copied along may tell two places apart.
      const withDeleted = fold(withoutMarks(oldText, unmatched, true)).trim();
      const agreeing = matches.filter(({ wordings }) =>
        plainText(wordings.map(({ paragraph }) => paragraph)).includes(withDeleted),
      );
      return {
        match: only(withDeleted !== fold(cleaned.oldText).trim() && agreeing.length > 0 ? agreeing : matches),
        ...cleaned,
      };
    }
    const cited = this.#locateByCitation(withoutMarks(oldText, "literal"), withoutMarks(newText, "literal"));
    if (cited) return cited;
    throw new DocumentError("edit_not_found", `oldText was not found. ${this.#hint(oldText)}`);
  }

  /** Every place that has `oldText` as whole words, so that changing Fee leaves Feedback alone. */
  locateAll(oldText: string, newText: string): Located[] {
    const isWordy = (character = ""): boolean => /[\p{Ll}\p{Lu}\p{Nd}]/u.test(character);
    const found = this.#find(oldText);
    if (found.length >= MAX_MATCHES)
      throw refusal(`oldText occurs ${MAX_MATCHES} times or more. Give more of the words around it.`);
    const whole = found.filter(({ wordings, start, end }) => {
      const [first = "", last = ""] = [wordings[0]?.text, wordings.at(-1)?.text];
      return !(isWordy(first[start - 1]) && isWordy(first[start])) && !(isWordy(last[end - 1]) && isWordy(last[end]));
    });
    if (whole.length > 0) return whole.map((match) => ({ match, oldText, newText }));
    if (found.length === 0) return [this.locate(oldText, newText)];
    throw new DocumentError("edit_not_found", "oldText occurs only inside longer words. Give a whole word.");
  }

  #find(text: string): WordingMatch[] {
    const sought = fold(text.replaceAll("\u00ad", ""));
    if (!sought.trim()) return [];
    const byPlace = new Map<string, WordingMatch>();
    for (const match of this.#indexes.flatMap((index) => index.find(sought))) {
      const [first] = match.wordings;
      const key = `${first?.paragraph.part} ${first?.paragraph.element.start} ${first?.offsets[match.start]}`;
      if (!byPlace.has(key)) byPlace.set(key, match);
    }
    // Word rebuilds a table of contents from the headings, so it is never what an edit means.
    const matches = [...byPlace.values()];
    const outsideContents = matches.filter(({ wordings }) => !wordings[0]?.paragraph.inContents);
    return outsideContents.length > 0 ? outsideContents : matches;
  }

  /** A number put before words from anywhere in that clause, or spelled otherwise than Word spells it. */
  #locateByCitation(oldText: string, newText: string): Located | undefined {
    const [written, citation] =
      /^\s*(?:(?:clause|section|article) )?([\dIVX][\w.]*?(?:\(\w+\))*)[.:]?\s+/i.exec(oldText) ?? [];
    if (!written || !citation) return undefined;
    const isThere = (place = ""): boolean => `${place}(`.includes(` ${citation}(`);
    const rest = oldText.slice(written.length);
    const matches = this.#find(rest).filter(({ wordings }) => isThere(wordings[0]?.paragraph.place));
    if (matches.length === 0) return undefined;
    const repeated = newText.startsWith(written) ? written.length : 0;
    const label = matches[0]?.start ? parseTypedLabel(newText)?.length : 0;
    return { match: only(matches), oldText: rest, newText: newText.slice(repeated || label) };
  }

  #hint(oldText: string): string {
    const withDeleted = fold(withoutMarks(oldText, "literal", true)).trim();
    if (!withDeleted) return "It is empty: to add text, give the words next to it and repeat them in newText.";
    if (plainText(this.#paragraphs).includes(withDeleted)) {
      return "It holds words that are already marked as deleted. Give only live wording, and type in newText what should come back.";
    }
    const words = fold(withoutMarks(oldText, "literal")).trim().split(" ");
    const [index] = this.#indexes.slice(1);
    const position = (count: number): number => index?.text.indexOf(words.slice(0, count).join(" ")) ?? -1;
    let count = 0;
    while (count < Math.min(words.length, 400) && position(count + 1) >= 0) count++;
    const place = count >= 3 && placeForError(index?.wordingAt(position(count))?.paragraph.place);
    const partial = place ? `Its first ${count} words match in ${place}; the next one differs. ` : "";
    return `${partial}Read the file again and copy the wording exactly. Comments and embedded files cannot be edited.`;
  }
}

function plainText(paragraphs: WordParagraph[]): string {
  return fold(
    paragraphs
      .map(fullText)
      .join(" ")
      .replace(/[\u00ad\ufffc]/g, ""),
  );
}

function only(matches: WordingMatch[]): WordingMatch {
  const [match] = matches;
  if (match && matches.length === 1) return match;
  const places = [...new Set(matches.map(({ wordings }) => placeForError(wordings[0]?.paragraph.place)))];
  const listed = places.slice(0, 6).join("; ") + (places.length > 6 ? "; and more" : "");
  throw new DocumentError(
    "edit_ambiguous",
    `oldText occurs more than once (${listed}). Add the clause number before it, or more of the words around it; or set all.`,
  );
}
