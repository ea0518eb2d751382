import { escapeXml } from "../containers/write-xml.ts";
import { type PreparedDocx, prepareDocx } from "../edit/docx/outgoing/prepare-docx.ts";
import { addUtcTimes, clockTime } from "../edit/docx/revision-time.ts";
import { refusal } from "../errors.ts";
import type { Document } from "../model/document.ts";
import { readDocument } from "../read.ts";
import { placeForError } from "../text/places.ts";
import { passagesOf, trackedWords } from "./compare-drafts.ts";
import { narrowChanges } from "./narrow-changes.ts";
import { isLive, linesOf, type Passage, withNumber } from "./passages.ts";

export interface Draft {
  name: string;
  bytes: Uint8Array;
  /** What `readDocument` gave for these bytes. */
  document: Document;
}

export interface Redline extends Pick<PreparedDocx, "bytes" | "removed" | "left"> {
  /** Whether it holds only the drafts' wording, without their layout. */
  plain: boolean;
}

type RedlineEngine = typeof import("docxodus/core");

const SILENT_CONSOLE = new Proxy(console, { get: () => () => {} });
let realConsole = console;
let silenced = 0;

/** The engine prints its warnings and failures, which can quote a document, and has no setting against that. */
async function withRedlineEngine<Result>(work: (engine: RedlineEngine) => Promise<Result>): Promise<Result> {
  if (silenced++ === 0) realConsole = console;
  globalThis.console = SILENT_CONSOLE;
  try {
    const engine = await import("docxodus/core");
    await engine.initialize();
    return await work(engine);
  } finally {
    if (--silenced === 0) globalThis.console = realConsole;
  }
}

/** The first place at which `bytes` differ from the live wording of `draft`, or undefined if they do not differ. */
async function firstMismatch(bytes: Uint8Array, { name, document }: Draft): Promise<string | undefined> {
  // Accepting a tracked change can join two paragraphs, which takes away a number and a space.
  const isTracked = trackedWords(document).length > 0;
  const wordingOf = (line: Passage): string => (isTracked ? line.text.replace(/[ ¶]/g, "") : `${withNumber(line)}\n`);
  const lines = linesOf(await readDocument(bytes, { name }));
  const actual = lines.filter(isLive).map(wordingOf).join("");
  let offset = 0;
  for (const line of linesOf(document).filter(isLive)) {
    const expected = wordingOf(line);
    if (!actual.startsWith(expected, offset)) return placeForError(line.place);
    offset += expected.length;
  }
  return offset < actual.length ? "at its end" : undefined;
}

/** A redline, or the reason why there is none, as the end of a sentence. */
type Attempt = { bytes: Uint8Array } | { problem: string };

/** The engine's redline, if rejecting its changes gives the one draft and accepting them gives the other. */
async function verifiedRedline(original: Draft, revised: Draft, author: string, date: Date): Promise<Attempt> {
  return withRedlineEngine(async (engine) => {
    const verify = async (candidate: Uint8Array): Promise<Attempt> => {
      const bytes = addUtcTimes(candidate, revised.name, author, date);
      const inRevised = await firstMismatch(await engine.docxDiffAcceptRevisions(bytes), revised);
      if (inRevised) return mismatch(`Accepting its changes would not give the revised draft (${inRevised})`);
      const inOriginal = await firstMismatch(await engine.docxDiffRejectRevisions(bytes), original);
      return inOriginal
        ? mismatch(`Rejecting its changes would not give back the original (${inOriginal})`)
        : { bytes };
    };
    try {
      const compared = await engine.docxDiffCompare(original.bytes, revised.bytes, {
        authorForRevisions: author,
        dateTimeForRevisions: clockTime(date),
        preAcceptInputRevisions: true,
      });
      const attributes = `w:author="${escapeXml(author)}" w:date="${clockTime(date)}"`;
      const narrowed = await verify(narrowChanges(compared, revised.name, attributes));
      // The engine's own result is wider than it need be, but is better than none.
      return "bytes" in narrowed ? narrowed : await verify(compared);
    } catch {
      // The engine's own message may quote a document.
      return { problem: "the redline engine failed on them" };
    }
  });
}

function mismatch(detail: string): Attempt {
  return { problem: `it would not have matched both drafts. ${detail}` };
}

async function wordingOnly({ name, document }: Draft, other: Draft): Promise<Draft> {
  const { paragraphsToDocx } = await import("../write/markdown/markdown-to-docx.ts");
  const bytes = paragraphsToDocx(passagesOf(document, other.document).map(withNumber));
  return { name, bytes, document: await readDocument(bytes, { name }) };
}

/**
 * A DOCX whose tracked changes lead from one draft's live wording to the other's. Two Word files keep their layout.
 * A redline is made to be sent, so it has neither draft's comments, hidden text or properties.
 * It takes seconds and silences the console meanwhile, so it belongs in a worker.
 */
export async function redlineDrafts(
  original: Draft,
  revised: Draft,
  { author, date }: { author: string; date: Date },
): Promise<Redline> {
  const plain = original.document.format !== "docx" || revised.document.format !== "docx";
  const removed: Redline["removed"] = [];
  // Otherwise a picture that differs only in its description would be struck and inserted again.
  const scrubbed = ({ name, bytes, document }: Draft): Draft => {
    try {
      const copy = prepareDocx(bytes, { name, changes: "keep" });
      removed.push(...copy.removed);
      return { name, bytes: copy.bytes, document };
    } catch {
      // The redline itself is scrubbed below, or refused.
      return { name, bytes, document };
    }
  };
  const [left, right] = plain
    ? [await wordingOnly(original, revised), await wordingOnly(revised, original)]
    : [scrubbed(original), scrubbed(revised)];
  let attempt = await verifiedRedline(left, right, author, date);
  // Scrubbing can change how a draft reads, as when a control loses its other choices.
  if ("problem" in attempt && !plain) attempt = await verifiedRedline(original, revised, author, date);
  if ("bytes" in attempt) {
    const copy = prepareDocx(attempt.bytes, { name: revised.name, changes: "keep" });
    const distinct = new Map([...removed, ...copy.removed].map((one) => [`${one.kind} ${one.text}`, one]));
    return { ...copy, removed: [...distinct.values()], plain };
  }
  throw refusal(
    `No redline was made of ${original.name} and ${revised.name}: ${attempt.problem}. Compare them without a redline, or use Compare in Word.`,
  );
}
