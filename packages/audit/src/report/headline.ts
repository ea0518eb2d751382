// The two answers that a reader wants first: was everything deleted on time, and can a backup still open it?
import { describeDuration } from "@junior-sealed/protocol";
import { counted, dateAndTime, moment, number } from "../words.ts";
import type { ReportFacts } from "./facts.ts";
import { type Content, type Html, html, nowrap } from "./html.ts";

type ReportedDeletion = ReportFacts["deletions"][number];

/** One deletion's erasure, for a table. */
export function unrecoverable({ erasure }: ReportedDeletion): Content {
  if (!erasure) return html`<b class="warn">Not covered</b>`;
  if (erasure.erasedAt === undefined) return html`Due by ${nowrap(dateAndTime(erasure.dueAt))}`;
  const limit = erasure.reach === "since_rotation" && html`<br>Only in copies made since its account rotated`;
  return [nowrap(dateAndTime(erasure.erasedAt)), limit];
}

function deletedOnTime({ deletions, stored }: ReportFacts): Html {
  const overdue = stored.filter(({ status }) => status === "overdue").length;
  const late = deletions.filter(({ isLate }) => isLate).length;
  const total = deletions.length + overdue;
  if (total === 0) return html`<b>Nothing was due</b>No Conversation expired or was deleted in this period.`;
  const requested = deletions.filter(({ receipt }) => receipt.reason === "deleted").length;
  const tone = overdue > 0 ? "bad" : late > 0 ? "warn" : "";
  return html`<b class="${tone}">${number(total - late - overdue)} of ${counted(total, "Conversation")}</b>
Deleted by their owners: ${number(requested)}. Deleted late: ${number(late)}. Overdue and still stored: ${number(overdue)}.`;
}

function unrecoverableSince({ deletions, erasure, findings }: ReportFacts): Html {
  if (!erasure) {
    return html`<b class="warn">Erasure is off</b>Deletion does not reach backups. Whoever has a backup, and a
device's key or the recovery key, can open what was deleted since.`;
  }
  const erased = deletions.filter((deletion) => deletion.erasure?.erasedAt !== undefined);
  const partly = erased.filter((deletion) => deletion.erasure?.reach === "since_rotation").length;
  const uncovered = deletions.filter((deletion) => !deletion.erasure).length;
  const waiting = deletions.length - erased.length - uncovered;
  const overdue = findings.filter(({ kind }) => kind === "erasure_overdue").length;
  const last = erased.at(-1)?.erasure?.erasedAt;
  const within = erasure.rollSeconds + erasure.windowSeconds;
  const sentences = [
    erased.length > partly &&
      `No copy of the database opens ${counted(erased.length - partly, "deleted Conversation")}.`,
    partly > 0 &&
      `For ${number(partly)} that began before erasure was on, that holds only for copies made since a rotation.`,
    waiting > 0 && `Waiting for erasure: ${number(waiting)}.`,
    uncovered > 0 && `Not covered, having begun before erasure was on: ${number(uncovered)}.`,
    `Erasure has been on since ${moment(erasure.since)}, and follows deletion ${within ? `within ${describeDuration(within)}` : "at once"}.`,
  ];
  return html`<b class="${overdue > 0 && "bad"}">${last === undefined ? "Nothing is erased yet" : moment(last)}</b>
${overdue > 0 && html`<span class="bad">Overdue erasures: ${number(overdue)}.</span> `}${sentences.filter(Boolean).join(" ")}`;
}

export function headline(facts: ReportFacts): Html {
  return html`<dl class="headline"><div><dt>Deleted on time</dt><dd>${deletedOnTime(facts)}</dd></div>
<div><dt>Unrecoverable since</dt><dd>${unrecoverableSince(facts)}</dd></div></dl>`;
}
