import { damaged } from "../../errors.ts";
import { citeParagraphs } from "../../flow/citations.ts";
import { Annotations } from "./annotations.ts";
import { type Comment, readComments } from "./comments.ts";
import { fullText, type Paragraph, pairTwins } from "./model.ts";
import { Numbering } from "./numbering.ts";
import { freshCounters, Story, type StoryContext } from "./story.ts";
import { Styles } from "./styles.ts";
import type { WordPackage } from "./word-package.ts";

const PAGE_KINDS: Record<string, string> = { first: "first-page ", even: "even-page " };

/** A note, header or footer. */
export interface Margin {
  title: string;
  paragraphs: Paragraph[];
}

/** A Word file as paragraphs, each tied to its XML. The reader prints it and the tracked-change writer edits it. */
export interface WordDocument {
  wordPackage: WordPackage;
  body: Paragraph[];
  margins: Margin[];
  comments: Map<string, Comment>;
}

export function loadDocx(
  wordPackage: WordPackage,
  readEmbedded: StoryContext["readEmbedded"] = () => undefined,
): WordDocument {
  const { root, path } = wordPackage.main;
  if (!root.child("w:body")) throw damaged(wordPackage.name, "it has no body");
  const styles = new Styles(wordPackage.related("styles")?.root);
  const numbering = new Numbering(wordPackage.related("numbering")?.root, styles);
  const annotations = new Annotations(() => wordPackage.related("settings")?.root);
  const context = { wordPackage, styles, numbering, annotations, counters: freshCounters(), readEmbedded };
  const body = new Story(context, path).read(root);
  annotations.endSection(undefined);
  citeParagraphs(body);
  const margins = [...readNotes(context, annotations), ...readHeaders(context, annotations)];
  for (const { title, paragraphs } of margins) for (const paragraph of paragraphs) paragraph.place = title;
  const document = { wordPackage, body, margins, comments: readComments(context) };
  for (const { asides, place } of allParagraphs(document)) {
    for (const inner of asides.flatMap((aside) => aside.paragraphs)) {
      inner.place = place.startsWith("text box") ? place : `text box${place && ` at ${place}`}`;
    }
  }
  return document;
}

/** Every paragraph but those of comments, each text box after the story that holds it. */
export function allParagraphs({ body, margins }: WordDocument): Paragraph[] {
  const withBoxes = (story: Paragraph[]): Paragraph[] =>
    story.concat(story.flatMap(({ asides }) => asides.flatMap((aside) => withBoxes(aside.paragraphs))));
  return [body, ...margins.map((margin) => margin.paragraphs)].flatMap(withBoxes);
}

function readNotes(context: StoryContext, annotations: Annotations): Margin[] {
  return (["footnote", "endnote"] as const).flatMap((kind) => {
    const notes = annotations.notes.filter((note) => note.kind === kind);
    if (notes.length === 0) return [];
    const part = context.wordPackage.related(`${kind}s`);
    if (!part) throw damaged(context.wordPackage.name, `its ${kind}s are missing`);
    const elements = new Map(part.root.elements(`w:${kind}`).map((element) => [element.attribute("w:id"), element]));
    const own = { ...context, counters: freshCounters() };
    return notes.flatMap(({ id, number }) => {
      const element = elements.get(id);
      elements.delete(id);
      return element ? [{ title: `${kind} ${number}`, paragraphs: new Story(own, part.path).read(element) }] : [];
    });
  });
}

/** Each different header and footer once, however many sections repeat it. */
function readHeaders(context: StoryContext, annotations: Annotations): Margin[] {
  const { wordPackage } = context;
  const byText = new Map<string, Margin>();
  const paths = new Set<string>();
  const references = annotations.sections.flatMap((section) => section.elements());
  for (const kind of ["header", "footer"]) {
    for (const reference of references.filter(({ name }) => name === `w:${kind}Reference`)) {
      const path = wordPackage.target(wordPackage.main.path, reference.attribute("r:id"));
      if (path === undefined || paths.has(path)) continue;
      paths.add(path);
      const paragraphs = new Story({ ...context, counters: freshCounters() }, path).read(wordPackage.part(path).root);
      const key = kind + fingerprint(paragraphs);
      const title = `${PAGE_KINDS[reference.attribute("w:type") ?? ""] ?? ""}${kind}`;
      const same = byText.get(key);
      if (!same) byText.set(key, { title, paragraphs });
      else {
        pairStories(same.paragraphs, paragraphs);
        if (same.title !== title) same.title = kind;
      }
    }
  }
  return [...byText.values()];
}

function pairStories(shown: Paragraph[], copy: Paragraph[]): void {
  pairTwins(shown, copy);
  const boxes = (story: Paragraph[]): Paragraph[] =>
    story.flatMap(({ asides }) => asides.flatMap((aside) => aside.paragraphs));
  if (boxes(shown).length > 0) pairStories(boxes(shown), boxes(copy));
}

function fingerprint(paragraphs: Paragraph[]): string {
  const parts = paragraphs.map((paragraph) => {
    const marked = paragraph.inlines.flatMap(({ marks, text }) => marks.map(({ label }) => label + text));
    const asides = paragraph.asides.map(({ title, text, paragraphs }) => title + text + fingerprint(paragraphs));
    return [fullText(paragraph), ...marked, ...asides].join("\t");
  });
  return parts.join("\n");
}
