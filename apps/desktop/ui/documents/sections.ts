// Cuts a Document into the pieces that the reader draws: each block with what belongs in its margin.
import type { Block, CommentThread, Paragraph, ShownDocument } from "@junior-sealed/agent";
import type { Result } from "../calls/call.ts";
import { captionOf, type Passage } from "./blocks.tsx";

export type Change = Result<"listChanges">["changes"][number];
export type OutlineEntry = Result<"outlinePages">[number];

const PARAGRAPHS_IN_STRETCH = 60;
const ROWS_AT_ONCE = 200;
const LONGEST_TITLE = 90;

/** One block of the page with what belongs in its margin. `start` and `end` cover all of their text. */
export interface Section extends Passage {
  block: Block | undefined;
  paragraphs: Paragraph[];
  /** Stands above the block, such as `page 3` or `footnote 2`. */
  caption?: string;
  threads: CommentThread[];
  /** Each tracked mark, as its author and its id. */
  marks: [author: string, id: string | undefined][];
  hasHidden: boolean;
}

function paragraphsIn(block: Block): Paragraph[] {
  if (block.kind === "paragraph") return [block];
  if (block.kind === "unread") return [];
  const inner =
    block.kind === "table" ? block.rows.flatMap(({ cells }) => cells.flatMap(({ blocks }) => blocks)) : block.blocks;
  return (inner ?? []).flatMap(paragraphsIn);
}

function rangeOf(paragraphs: Paragraph[]): Passage {
  let [start, end] = [Number.POSITIVE_INFINITY, 0];
  for (const { offset, text } of paragraphs.flatMap(({ runs }) => runs)) {
    if (offset !== undefined) [start, end] = [Math.min(start, offset), Math.max(end, offset + text.length)];
  }
  return { start, end };
}

function sectionOf(block: Block | undefined, threads: CommentThread[], caption?: string): Section {
  const paragraphs = block ? paragraphsIn(block) : [];
  const said = threads.flatMap(({ comments }) => comments.flatMap(({ blocks }) => blocks.flatMap(paragraphsIn)));
  const marks = paragraphs.flatMap(({ runs, endMarks = [] }) => [
    ...runs.flatMap((run) => run.marks ?? []),
    ...endMarks,
  ]);
  return {
    block,
    paragraphs,
    caption,
    threads,
    ...rangeOf([...paragraphs, ...said]),
    marks: marks.flatMap(({ author, id }): Section["marks"] => (author === undefined ? [] : [[author, id]])),
    hasHidden: marks.some(({ kind }) => kind === "hidden"),
  };
}

/** Pages, sheets and slides are opened up, so that each paragraph has its own margin. A long table is cut in parts. */
export function sectionsOf({ body, margins, threads }: ShownDocument): Section[] {
  const unplaced = new Map(threads.map((thread) => [thread.id, thread]));
  const take = (ids: string[] = []): CommentThread[] =>
    ids.flatMap((id) => {
      const thread = unplaced.get(id);
      return thread && unplaced.delete(id) ? thread : [];
    });
  const open = (block: Block): Section[] => {
    if (block.kind === "page" || block.kind === "sheet" || block.kind === "slide") {
      return [sectionOf(undefined, take(block.threadIds), captionOf(block)), ...block.blocks.flatMap(open)];
    }
    if (block.kind === "table" && block.rows.length > ROWS_AT_ONCE) {
      return Array.from({ length: Math.ceil(block.rows.length / ROWS_AT_ONCE) }, (_, part) =>
        open({ kind: "table", rows: block.rows.slice(part * ROWS_AT_ONCE, (part + 1) * ROWS_AT_ONCE) }),
      ).flat();
    }
    return [sectionOf(block, take(paragraphsIn(block).flatMap(({ threadIds = [] }) => threadIds)))];
  };
  const sections = [
    ...body.flatMap(open),
    ...margins.flatMap(({ title, blocks }) =>
      blocks.length > 0 ? [sectionOf(undefined, [], title), ...blocks.flatMap(open)] : [],
    ),
  ];
  if (unplaced.size > 0) sections.push(sectionOf(undefined, [...unplaced.values()]));
  return sections.length > 0 ? sections : [sectionOf(undefined, [], "this document holds no text")];
}

/** Runs of sections of about equal length, which a long document draws only as they come near the screen. */
export function stretchesOf(sections: Section[]): Section[][] {
  const stretches: Section[][] = [];
  let room = 0;
  for (const section of sections) {
    if (room <= 0) {
      stretches.push([]);
      room = PARAGRAPHS_IN_STRETCH;
    }
    stretches.at(-1)?.push(section);
    room -= Math.max(1, section.paragraphs.length);
  }
  return stretches;
}

/** A change stands beside its first mark. One with none, such as new formatting, goes by its place, or else last. */
export function placeChanges(sections: Section[], changes: Change[]): Map<Section | undefined, Change[]> {
  const [byMark, byPlace] = [new Map<string, Section>(), new Map<string | undefined, Section>()];
  for (const section of sections.toReversed()) {
    for (const [author, id] of section.marks) byMark.set(`${id} ${author}`, section);
    for (const { place } of section.paragraphs) byPlace.set(place, section);
  }
  return Map.groupBy(
    changes,
    ({ markIds, author, place }) =>
      markIds.map((id) => byMark.get(`${id} ${author}`)).find(Boolean) ?? byPlace.get(place) ?? sections.at(-1),
  );
}

/** The headings and the main numbered clauses, and the start of each sheet or slide. */
export function outlineOf({ body }: ShownDocument): OutlineEntry[] {
  const entry = (title: string, level: number, paragraphs: Paragraph[]): OutlineEntry[] => {
    const passage = rangeOf(paragraphs);
    const short = title.length > LONGEST_TITLE ? `${title.slice(0, LONGEST_TITLE)}…` : title;
    return passage.start < passage.end && title.trim() ? [{ title: short, level, passage }] : [];
  };
  const entriesOf = (block: Block): OutlineEntry[] => {
    if (block.kind === "sheet" || block.kind === "slide")
      return entry(captionOf(block), 0, paragraphsIn(block).slice(0, 1));
    // Many contracts are laid out in a table, so its paragraphs count too.
    return paragraphsIn(block).flatMap((paragraph) => {
      const { label, headingLevel, runs, inContents } = paragraph;
      const isClause = label?.level === 0 && /^(decimal|upperRoman)/.test(label.format);
      const level = headingLevel ?? (isClause ? 0 : undefined);
      if (level === undefined || level > 2 || inContents) return [];
      const live = runs.filter(({ marks = [] }) => marks.every(({ kind }) => kind === "inserted"));
      const words = live.map(({ text }) => text).join("");
      return words.trim() ? entry(`${label?.text ?? ""} ${words}`.trim(), level, [paragraph]) : [];
    });
  };
  return body.flatMap(entriesOf);
}
