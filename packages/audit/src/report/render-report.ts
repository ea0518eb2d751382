import type { Period } from "../bundle/format.ts";
import { FINDING_TITLES } from "../verify/findings.ts";
import { counted, moment } from "../words.ts";
import { ageChart } from "./age-chart.ts";
import type { ReportFacts } from "./facts.ts";
import { headline } from "./headline.ts";
import {
  actionsSection,
  countsSection,
  holdsSection,
  latenessSection,
  providersSection,
  rotationsSection,
} from "./history-sections.ts";
import { type Html, html, table } from "./html.ts";
import { policySection } from "./policy-section.ts";
import { STYLES } from "./styles.ts";

function describePeriod({ from, to }: Period): string {
  if (from === undefined) return to === undefined ? "the server's whole history" : `everything before ${moment(to)}`;
  return to === undefined ? `everything since ${moment(from)}` : `${moment(from)} to ${moment(to)}`;
}

function verdict({ findings, deletions, actions, rotations }: ReportFacts): Html {
  const late = deletions.filter(({ isLate }) => isLate).length;
  const restores = actions.filter(({ kind }) => kind === "restored").length;
  const unfinished = rotations.filter(({ completedAt }) => !completedAt).length;
  const clocks = actions.filter(({ kind }) => kind === "clock").length;
  const dropped = actions.filter(({ kind }) => kind === "key_dropped").length;
  const cautions = [
    late > 0 && `${counted(late, "Conversation")} outlasted the purge interval before being deleted (section 4).`,
    unfinished > 0 && `${counted(unfinished, "key rotation")} had not been completed (section 6).`,
    restores > 0 && `The database was restored from a backup ${counted(restores, "time")} (section 8).`,
    dropped > 0 && `${counted(dropped, "conversation key")} could not be opened after a restore (actions.csv).`,
    clocks > 0 && "The server's clock was in doubt, so some times may be wrong (actions.csv).",
  ].map((text) => text && html`<li><b class="warn">Note:</b> ${text}</li>`);

  if (findings.length === 0) {
    return html`<div class="verdict"><strong>Passed: no findings</strong><ul>
<li>Every Conversation is within its retention or its purge interval, is on hold, or has a Receipt for its deletion.</li>
<li>None was deleted early, or while on hold.</li>
<li>The database has no table or column beyond those in section 9, and none of those is for readable document text.</li>
${cautions}</ul></div>`;
  }
  const rows = table(
    findings,
    {
      Finding: ({ kind }) => html`<b class="bad finding">${FINDING_TITLES[kind]}</b>`,
      Detail: ({ message }) => message,
    },
    { empty: "", file: "findings.csv" },
  );
  return html`<div class="verdict failed"><strong>Failed: ${counted(findings.length, "finding")}</strong><ul>
<li>The evidence does not show that every rule was kept. Ask the administrator to explain each finding below.</li>
${cautions}</ul></div>${rows}`;
}

function howToCheck({ publicKey }: ReportFacts): Html {
  // Spaced by style alone, so that the key is copied in one piece.
  const groups = publicKey.match(/.{8}/g)?.map((group) => html`<span>${group}</span>`);
  return html`<div class="check"><b>The server wrote this report. Check it yourself.</b><ol>
<li>Ask a user to run <code class="nowrap">junior-sealed status</code>. Compare the audit key that their device has pinned with
this report's key. If the two differ, rely on nothing here.<code class="key">${groups}</code></li>
<li>On your own computer, run <code class="nowrap">junior-sealed audit verify FOLDER --key KEY</code> with this report's folder and the
device's key. It needs no network. Add <code class="nowrap">--since FOLDER</code> with your last bundle to check that the past is unchanged.</li>
</ol></div>`;
}

function columnsSection({ tables }: ReportFacts): Html {
  const listed = tables.map(({ name, purpose, columns }) => {
    const rows = columns.map(
      (column) =>
        html`<tr><th scope="row"><code>${column.name}</code></th><td>${column.mayHold ?? html`<b class="bad">Unknown: it could hold anything</b>`}</td></tr>\n`,
    );
    const title = purpose ? html`<b>${purpose}</b>` : html`<b class="bad">Unknown table</b>`;
    return html`<table class="columns"><caption>${title} <code>${name.replace(/^public\./, "")}</code></caption>${rows}</table>`;
  });
  return html`<p>The list is read from the database itself. An <i>event</i> is one message, reply or tool result. Its
content is sealed, and its <i>stub</i> is the little that the server may know about it. Every stored stub was checked
against its fixed form, which has no room for free text.</p>${listed}`;
}

const TERMS = html`<p class="note">A <b>Conversation</b> is one user's history with the assistant, sealed (encrypted) on
their own device. The <b>purge</b> deletes those that have expired. A <b>Receipt</b> is the log's record of one deletion. A
<b>Hold</b> is a legal hold. <b>Erasure</b> destroys a key that every backup of a deleted Conversation needs.</p>`;

const LIMITS = html`<ul>
<li><b>That no copy was made.</b> A Receipt covers the live database, and erasure covers its backups and logs. Neither
covers a copy of the erasure key store that someone kept. Users can keep exports and the documents themselves. To see
erasure for yourself, have an old backup restored and run <code class="nowrap">junior-sealed server erase check</code>.</li>
<li><b>What a model provider keeps.</b> It sees the text that it is asked about, and so does this server, in memory, when it relays a call.</li>
<li><b>That every column holds only what it should.</b> To look for your own documents' words in the database, its logs
and its backups, run <code class="nowrap">junior-sealed audit scan</code>.</li>
<li><b>That the server told the truth about itself.</b> Whoever holds the audit key could misstate the inventory, the
times or the devices, or leave a Conversation out of the log. The signature makes such a statement undeniable, not true.</li>
<li><b>That the log was never rewritten,</b> unless you compare it with an earlier bundle. Users' devices make that check as they work.</li>
<li><b>Who an administrator was.</b> Names and matter references are as they were typed.</li>
</ul>`;

/** One page that needs no script, font or network. */
export function renderReport(facts: ReportFacts): string {
  const { checkpoint, period } = facts;
  const isLimited = period.from !== undefined || period.to !== undefined;
  const sections: [string, Html][] = [
    ["The policy in force", policySection(facts)],
    ["Counts", countsSection(facts)],
    ["Age of stored Conversations, against the limit", ageChart(facts)],
    ["Each deletion, and how late it was", latenessSection(facts)],
    ["Legal Holds", holdsSection(facts)],
    ["Key rotations", rotationsSection(facts)],
    ["Model providers used", providersSection(facts)],
    ["What administrators did", actionsSection(facts)],
    ["Every stored column, and what it may hold", columnsSection(facts)],
    ["What this report cannot prove", LIMITS],
  ];
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Retention audit, ${moment(checkpoint.time)}</title>
${STYLES}</head><body>
<header><p>Junior Sealed</p><h1>Retention audit</h1>
<p>Made on ${moment(checkpoint.time)}. Covers ${describePeriod(period)}. All times are in UTC.</p>
${isLimited && html`<p>The verdict is on the whole history, whatever the period.</p>`}</header>
<main>${headline(facts)}${verdict(facts)}${howToCheck(facts)}${TERMS}
${sections.map(([title, content]) => html`<section><h2>${title}</h2>${content}</section>\n`)}</main>
<footer>The audit log has ${counted(checkpoint.size, "record")}. Its root is <code>${checkpoint.root}</code>,
signed by the key <code>${facts.publicKey}</code>.</footer>
</body></html>
`.markup;
}
