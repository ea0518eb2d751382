import { escapeXml } from "../containers/xml-text.ts";
import { type PreparedDocx, prepareDocx } from "../edit/docx/outgoing/prepare-docx.ts";
import { addUtcTimes, clockTime } from "../edit/docx/revision-time.ts";
import { DocumentError } from "../errors.ts";
import type { Document } from "../model/document.ts";
import { readDocument } from "../read.ts";
import { passagesOf, trackedWords } from "./compare-drafts.ts";
import { narrowChanges } from "./narrow-changes.ts";
import { isLive, linesOf, withNumber } from "./passages.ts";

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

type Engine = typeof import("docxodus/core");

const SILENT_CONSOLE = new Proxy(console, { get: () => () => {} });
let speakingConsole = console;
let silenced = 0;

/** The engine prints its warnings and failures, which can quote a document, and has no setting against that. */
async function withEngine<Result>(work: (engine: Engine) => Promise<Result>): Promise<Result> {
  if (silenced++ === 0) speakingConsole = console;
  globalThis.console = SILENT_CONSOLE;
  try {
    const engine = await import("docxodus/core");
    await engine.initialize();
    return await work(engine);
  } finally {
    if (--silenced === 0) globalThis.console = speakingConsole;
  }
}

/** Whether `bytes` hold the live wording of `draft`. */
async function reads(bytes: Uint8Array, { name, document }: Draft): Promise<boolean> {
  // Accepting a tracked change can join two paragraphs, which takes away a number and a space.
  const isTracked = trackedWords(document).length > 0;
  const wordingOf = (one: Document): string => {
    const lines = linesOf(one).filter(isLive);
    return isTracked ? lines.map(({ text }) => text.replace(/[ ¶]/g, "")).join("") : lines.map(withNumber).join("\n");
  };
  return wordingOf(await readDocument(bytes, { name })) === wordingOf(document);
}

/** The engine's redline, if rejecting its changes gives the one draft and accepting them gives the other. */
async function verifiedRedline(
  original: Draft,
  revised: Draft,
  author: string,
  date: Date,
): Promise<Uint8Array | undefined> {
  return withEngine(async (engine) => {
    try {
      const compared = await engine.docxDiffCompare(original.bytes, revised.bytes, {
        authorForRevisions: author,
        dateTimeForRevisions: clockTime(date),
        preAcceptInputRevisions: true,
      });
      const attributes = `w:author="${escapeXml(author)}" w:date="${clockTime(date)}"`;
      // The engine's own result is wider than it need be, but is better than none.
      for (const candidate of [narrowChanges(compared, revised.name, attributes), compared]) {
        const redline = addUtcTimes(candidate, revised.name, author, date);
        const isFaithful =
          (await reads(await engine.docxDiffAcceptRevisions(redline), revised)) &&
          (await reads(await engine.docxDiffRejectRevisions(redline), original));
        if (isFaithful) return redline;
      }
      return undefined;
    } catch {
      return undefined;
    }
  });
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
  let bytes = await verifiedRedline(left, right, author, date);
  // Scrubbing can change how a draft reads, as when a control loses its other choices.
  if (!bytes && !plain) bytes = await verifiedRedline(original, revised, author, date);
  if (bytes) {
    const copy = prepareDocx(bytes, { name: revised.name, changes: "keep" });
    const distinct = new Map([...removed, ...copy.removed].map((one) => [`${one.kind} ${one.text}`, one]));
    return { ...copy, removed: [...distinct.values()], plain };
  }
  throw new DocumentError(
    "edit_refused",
    `No redline was made of ${original.name} and ${revised.name}: it would not have matched both drafts. Compare them without a redline, or use Compare in Word.`,
  );
}
