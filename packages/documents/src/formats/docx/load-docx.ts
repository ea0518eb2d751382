import { TrackedListCounter } from "../../build/list-counter.ts";
import { damaged } from "../../errors.ts";
import { Annotations } from "./annotations.ts";
import { readComments, type WordComment } from "./comments.ts";
import type { StoryContext } from "./inlines.ts";
import { Numbering } from "./numbering.ts";
import {
  boxedParagraphs,
  fullText,
  pairTwins,
  type WordMark,
  type WordParagraph,
  type WordStory,
} from "./paragraphs.ts";
import { StoryReader } from "./read-story.ts";
import { Styles } from "./styles.ts";
import type { WordPackage } from "./word-package.ts";

const PAGE_KINDS: Record<string, string> = { first: "first-page ", even: "even-page " };

/** A note, header or footer. */
export interface WordMargin extends WordStory {
  title: string;
  /** The marks on the reference to a note. */
  marks?: readonly WordMark[];
}

/** A Word file as paragraphs, each tied to its XML. */
export interface WordDocument {
  wordPackage: WordPackage;
  styles: Styles;
  body: WordStory;
  margins: WordMargin[];
  comments: Map<string, WordComment>;
}

export function loadDocx(wordPackage: WordPackage): WordDocument {
  const { root, path } = wordPackage.main;
  if (!root.child("w:body")) throw damaged(wordPackage.name, "it has no body");
  const styles = new Styles(wordPackage.related("styles")?.root);
  const numbering = new Numbering(wordPackage.related("numbering")?.root, styles);
  const annotations = new Annotations(() => wordPackage.related("settings")?.root);
  const context = { wordPackage, styles, numbering, annotations, counters: new TrackedListCounter() };
  const body = new StoryReader(context, path).read(root);
  annotations.endSection(undefined);
  const margins = [...readNotes(context, annotations), ...readHeaders(context, annotations)];
  return { wordPackage, styles, body, margins, comments: readComments(context) };
}

/** Every paragraph but those of comments, each text box after the story that holds it. */
export function allParagraphs({ body, margins }: WordDocument): WordParagraph[] {
  const withBoxes = (story: WordParagraph[]): WordParagraph[] =>
    story.concat(story.flatMap(({ drawings }) => drawings.flatMap(({ story }) => withBoxes(story?.paragraphs ?? []))));
  return [body, ...margins].flatMap(({ paragraphs }) => withBoxes(paragraphs));
}

function readNotes(context: StoryContext, annotations: Annotations): WordMargin[] {
  return (["footnote", "endnote"] as const).flatMap((kind) => {
    const notes = annotations.notes.filter((note) => note.kind === kind);
    if (notes.length === 0) return [];
    const part = context.wordPackage.related(`${kind}s`);
    if (!part) throw damaged(context.wordPackage.name, `its ${kind}s are missing`);
    const elements = new Map(part.root.elements(`w:${kind}`).map((element) => [element.attribute("w:id"), element]));
    const own = { ...context, counters: new TrackedListCounter() };
    return notes.flatMap(({ id, number, marks }) => {
      const element = elements.get(id);
      elements.delete(id);
      return element ? [{ title: `${kind} ${number}`, marks, ...new StoryReader(own, part.path).read(element) }] : [];
    });
  });
}

/** Each different header and footer once, however many sections repeat it. */
function readHeaders(context: StoryContext, annotations: Annotations): WordMargin[] {
  const { wordPackage } = context;
  const byText = new Map<string, WordMargin>();
  const paths = new Set<string>();
  const references = annotations.sections.flatMap((section) => section.elements());
  for (const kind of ["header", "footer"]) {
    for (const reference of references.filter(({ name }) => name === `w:${kind}Reference`)) {
      const path = wordPackage.target(wordPackage.main.path, reference.attribute("r:id"));
      if (path === undefined || paths.has(path)) continue;
      paths.add(path);
      const story = new StoryReader({ ...context, counters: new TrackedListCounter() }, path).read(
        wordPackage.part(path).root,
      );
      const key = kind + fingerprint(story.paragraphs);
      const title = `${PAGE_KINDS[reference.attribute("w:type") ?? ""] ?? ""}${kind}`;
      const same = byText.get(key);
      if (!same) byText.set(key, { title, ...story });
      else {
        pairStories(same.paragraphs, story.paragraphs);
        if (same.title !== title) same.title = kind;
      }
    }
  }
  return [...byText.values()];
}

function pairStories(shown: WordParagraph[], copy: WordParagraph[]): void {
  pairTwins(shown, copy);
  if (boxedParagraphs(shown).length > 0) pairStories(boxedParagraphs(shown), boxedParagraphs(copy));
}

function fingerprint(paragraphs: WordParagraph[]): string {
  const parts = paragraphs.map((paragraph) => {
    const marked = paragraph.inlines.flatMap(({ marks, text }) =>
      marks.map(({ kind, author }) => kind + author + text),
    );
    const drawn = paragraph.drawings.map(({ what, text, story }) => what + text + fingerprint(story?.paragraphs ?? []));
    return [fullText(paragraph), ...marked, ...drawn].join("\t");
  });
  return parts.join("\n");
}
