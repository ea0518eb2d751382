// Small questions about a Document, which every part of the package asks.
import type { Block, Document, Mark, Paragraph, Run } from "./document.ts";

export const HIDDEN: Mark = { kind: "hidden" };
export const STRUCK: Mark = { kind: "struck" };

export function hasMark(marks: readonly Mark[] | undefined, kind: Mark["kind"]): boolean {
  return marks !== undefined && marks.length > 0 && marks.some((mark) => mark.kind === kind);
}

export function isTracked({ kind }: Mark): boolean {
  return kind === "inserted" || kind === "deleted";
}

/** Whether a reader would take two marks for one: the same kind of change by the same person. */
export function isSameMark(one: Mark | undefined, other: Mark | undefined): boolean {
  return one?.kind === other?.kind && one?.author === other?.author && !one?.moved === !other?.moved;
}

/** The blocks directly inside `block`, in reading order. */
export function blocksInside(block: Block): Block[] {
  if (block.kind === "table") return block.rows.flatMap(({ cells }) => cells.flatMap((cell) => cell.blocks));
  return block.kind === "paragraph" || block.kind === "unread" ? [] : (block.blocks ?? []);
}

/** Every block at any depth, each before those inside it. */
export function* allBlocks(blocks: Block[]): Generator<Block> {
  for (const block of blocks) {
    yield block;
    if (block.kind !== "paragraph") yield* allBlocks(blocksInside(block));
  }
}

export function paragraphsIn(blocks: Block[]): Paragraph[] {
  return [...allBlocks(blocks)].filter((block) => block.kind === "paragraph");
}

/** The body and then the margins. Comments are left out. */
export function contentOf({ body, margins }: Document): Block[] {
  return body.concat(margins.flatMap((margin) => margin.blocks));
}

/** A paragraph of one run. */
export function paragraphOf(text: string, look: Omit<Run, "text"> = {}): Paragraph {
  return { kind: "paragraph", runs: [{ text, ...look }] };
}

/** Whether the paragraph shows nothing at all, not even a number. */
export function isBlank({ label, runs }: Paragraph): boolean {
  return !label && runs.every(({ text, note, unread }) => !note && !unread && !/\S/.test(text));
}

/**
 * Which words of a document count. `live` accepts every tracked change and `earlier` rejects them. Both leave out what
 * is hidden or struck through, which `unhidden` and `full` bring back: `full` has the deleted words too.
 */
export type Version = "live" | "earlier" | "unhidden" | "full";

const LEFT_OUT: Record<Version, Mark["kind"][]> = {
  live: ["deleted", "hidden", "struck"],
  earlier: ["inserted", "hidden", "struck"],
  unhidden: ["deleted"],
  full: [],
};

export function isInVersion(marks: readonly Mark[] | undefined, version: Version): boolean {
  return marks === undefined || marks.length === 0 || !marks.some(({ kind }) => LEFT_OUT[version].includes(kind));
}

/** The words of some runs in one version, without note references and without what is only layout. */
export function wordsOf(runs: readonly Pick<Run, "text" | "marks" | "note" | "role">[], version: Version): string {
  let text = "";
  for (const run of runs) if (!run.note && !run.role && isInVersion(run.marks, version)) text += run.text;
  return text;
}
