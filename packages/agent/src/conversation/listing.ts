import { type Account, listConversations, SealedConversation } from "@junior-sealed/client-vault";
import { decodeEvent, type HistoryEvent, type TranscriptItem, transcriptOf } from "@junior-sealed/replay";
import { type Problem, problemOf } from "../problem.ts";
import { UNTITLED } from "../wording.ts";
import { codec } from "./history.ts";

const SNIPPET_MARGIN = 60;

export interface ListedConversation {
  id: string;
  title: string;
  /** Null for one that has vanished from the server. */
  expiresAt: number | null;
  lastActivityAt: number | null;
  held: boolean;
  folderName: string | null;
  /** The server's hint that its Turn is not over. */
  unfinished: boolean;
  /** Why it cannot be read. */
  problem?: Problem;
}

export interface Listing {
  listed: ListedConversation[];
  /** Those whose Receipts this listing collected. */
  deleted: string[];
  /** What is wrong with the server's audit log, if anything. */
  auditProblem?: Problem;
}

const UNREADABLE = "Cannot be read";

/** Most recently active first. One that is damaged or has vanished is listed with its problem, never left out. */
export async function listAll(account: Account): Promise<Listing> {
  const { conversations, missing, deleted, auditProblem } = await listConversations(account);
  const listed = conversations.map(
    ({ id, expiresAt, lastActivityAt, held, lastTurnEvent, ...row }): ListedConversation => {
      const unfinished = ![null, "turn_completed", "turn_failed"].includes(lastTurnEvent);
      const known = { id, expiresAt, lastActivityAt, held, unfinished };
      try {
        if ("problem" in row) throw row.problem;
        const { content } = decodeEvent(row.settings) as HistoryEvent<"settings_changed">;
        return { ...known, title: content?.title || UNTITLED, folderName: content?.grant?.folderName ?? null };
      } catch (error) {
        return { ...known, title: UNREADABLE, folderName: null, problem: problemOf(error) };
      }
    },
  );
  const unknown = {
    title: UNREADABLE,
    expiresAt: null,
    lastActivityAt: null,
    held: false,
    folderName: null,
    unfinished: false,
  };
  for (const { id, problem } of missing) listed.push({ id, ...unknown, problem: problemOf(problem) });
  return { listed, deleted, auditProblem: auditProblem && problemOf(auditProblem) };
}

export interface SearchResult {
  matches: (ListedConversation & { seq: number; snippet: string })[];
  /** Those that could not be searched, so that "no match" never hides one that was not read. */
  unread: ListedConversation[];
}

const normalised = (text: string): string =>
  text.normalize("NFKC").replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, " ");

function wordsOf(item: TranscriptItem): string {
  return item.kind === "tool" ? `${JSON.stringify(item.input)} ${item.result?.text ?? ""}` : item.text;
}

/** Searches titles and history here on the device, one Conversation in memory at a time. The server never sees `text`. */
export async function searchAll(account: Account, text: string): Promise<SearchResult> {
  const pattern = new RegExp(
    normalised(text)
      .trim()
      .replace(/[.*+?^${}()|[\]\\]/g, "\\$&"),
    "iu",
  );
  const result: SearchResult = { matches: [], unread: [] };
  for (const listed of (await listAll(account)).listed) {
    try {
      const items = transcriptOf((await SealedConversation.open(account, listed.id, codec)).events);
      for (const { seq, words } of [
        ...items.map((item) => ({ seq: item.seq, words: wordsOf(item) })),
        { seq: 0, words: listed.title },
      ]) {
        const match = pattern.exec(normalised(words));
        if (!match) continue;
        const [start, end] = [
          Math.max(0, match.index - SNIPPET_MARGIN),
          match.index + match[0].length + SNIPPET_MARGIN,
        ];
        result.matches.push({ ...listed, seq, snippet: match.input.slice(start, end).toWellFormed().trim() });
        break;
      }
    } catch (error) {
      const problem = problemOf(error);
      if (problem.code !== "conversation_expired") result.unread.push({ ...listed, problem });
    }
  }
  return result;
}
