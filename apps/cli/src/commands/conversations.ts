import { writeFile } from "node:fs/promises";
import { type ListedConversation, problemOf, type UndoPlan } from "@junior-sealed/agent";
import type { Command } from "commander";
import { command, invalid, iso } from "../command.ts";
import { count, localTime, type Output, table } from "../terminal/output.ts";
import { withAgent } from "../this-device.ts";
import { describeErasure, WHOLE_FOLDER_NOTICE } from "./receipts.ts";

const asJson = <T extends ListedConversation>(row: T): object => ({
  ...row,
  expiresAt: iso(row.expiresAt),
  lastActivityAt: iso(row.lastActivityAt),
});

function expiry({ held, expiresAt }: ListedConversation): string {
  return held ? "on hold" : expiresAt === null ? "missing" : localTime(expiresAt);
}

function warnOfProblems(output: Output, rows: ListedConversation[]): void {
  for (const { id, problem } of rows) if (problem) output.note(["yellow", `${id}: ${problem.message}`]);
}

/** It never replaces a file, because the name may be that of a contract. */
async function saveNew(path: string, bytes: Uint8Array): Promise<void> {
  await writeFile(path, bytes, { flag: "wx", mode: 0o600 }).catch((error) => {
    if (error.code === "EEXIST") throw invalid(`${path} already exists. Choose another name.`);
    throw invalid(`${path} could not be written (${error.code ?? problemOf(error).code}). Choose another place.`);
  });
}

export const LEFT_BY_UNDO = "Left, since you may have saved them while the command ran:";

const UNDO_EFFECTS: Record<UndoPlan["files"][number]["effect"], string> = {
  restore: "Would revert",
  "bring-back": "Would bring back",
  remove: "Would remove",
  "copy-beside": "Would put the earlier version beside",
  leave: "Would leave, since it may be your own:",
};

function describeUndo({ files, folders, unprotected }: Omit<UndoPlan, "id">): string[] {
  if (unprotected) return ["The last command ran without a copy of the folder, so it cannot be undone."];
  const lines = files.map(({ path, effect, changedSince, noCopy }) => {
    if (effect === "leave") return `${UNDO_EFFECTS.leave} ${path}`;
    if (changedSince) return `Would undo nothing, because ${path} has been changed since.`;
    return `${UNDO_EFFECTS[effect]} ${path}${noCopy ? " (no copy of it can be kept)" : ""}`;
  });
  lines.push(...folders.map((path) => `Would put the folder ${path} as it was, unless it holds other files`));
  return lines.length > 0 ? lines : ["No file would be touched."];
}

export function addConversationCommands(program: Command, output: Output): void {
  command(program, "conversations", "List your Conversations, newest first", "conversations").action(() =>
    withAgent(output, async (agent) => {
      const rows = await agent.conversations();
      const lines = table([["ID", "EXPIRES", "TITLE"], ...rows.map((row) => [row.id, expiry(row), row.title])]);
      output.result(
        rows.map(asJson),
        rows.length ? lines : ["No Conversations yet. Start one: junior-sealed chat --folder DIR"],
      );
      warnOfProblems(output, rows);
      if (agent.lastListing?.auditProblem) output.note(["yellow", agent.lastListing.auditProblem.message]);
    }),
  );

  command(program, "search <text...>", "Search your history, on this device", 'search "change of control"').action(
    (words: string[]) =>
      withAgent(output, async (agent) => {
        const { matches, unread } = await agent.search(words.join(" "));
        const lines = matches.flatMap(({ id, title, snippet }) => [`${id}  ${title}`, `  …${snippet}…`]);
        output.result(matches.map(asJson), matches.length ? lines : ["No match."]);
        if (unread.length === 0) return;
        output.note(["yellow", `${count(unread.length, "Conversation")} could not be searched:`]);
        warnOfProblems(output, unread);
        output.exitCode = 1;
      }),
  );

  command(
    program,
    "history <id>",
    "Verify a Conversation from its first event, and print every event",
    "history ID --json",
  ).action((id: string) =>
    withAgent(output, async (agent) => {
      const events = await agent.history(id);
      output.result(events.map((event) => ({ ...event, time: iso(event.time) })));
      if (output.json) return;
      for (const { seq, time, type, content } of events) {
        output.line(["dim", `${seq}  ${localTime(time)}  `], ["bold", type], `  ${JSON.stringify(content)}`);
      }
    }),
  );

  command(program, "export <id>", "Write a transcript that is NOT sealed", "export ID --out review.docx")
    .option("--out <file>", "a new .md or .docx file; without it, Markdown on standard output")
    .option("--no-tool-results", "leave out the document text that tools read")
    .action((id: string, { out, toolResults }: { out?: string; toolResults: boolean }) =>
      withAgent(output, async (agent) => {
        const bytes = await agent.export(id, {
          format: out && /\.docx$/i.test(out) ? "docx" : "markdown",
          toolResults,
        });
        if (out === undefined) {
          const transcript = Buffer.from(bytes).toString();
          output.result({ conversationId: id, transcript }, [transcript.trimEnd()]);
        } else {
          await saveNew(out, bytes);
          output.result({ conversationId: id, path: out }, [`Saved ${out}`]);
        }
        output.note(["yellow", "This copy is not sealed and does not expire. Keep it as you would the contracts."]);
      }),
    );

  command(
    program,
    "rename <id> <title...>",
    "Give a Conversation another title",
    'rename ID "Project Harbour NDAs"',
  ).action((id: string, words: string[]) =>
    withAgent(output, async (agent) => {
      const conversation = await agent.open(id);
      await conversation.update({ title: words.join(" ") });
      const { title } = await conversation.overview();
      output.result({ id, title }, [`Renamed to “${title}”.`]);
    }),
  );

  command(
    program,
    "delete <id>",
    "Delete a Conversation for good, with a Receipt. The folder is not touched",
    "delete ID",
  ).action((id: string) =>
    withAgent(output, async (agent) => {
      const receipt = await agent.delete(id);
      // The deletion has happened, so a failure to learn about backups must not be reported as its failure.
      const [kept] = await agent.receipts(id).catch(() => []);
      output.result({ conversationId: id, receipt, erasedAt: iso(kept?.erasedAt ?? null) }, [
        `Deleted ${count(receipt.head.seq + 1, "event")}. The Receipt is in the audit log, and this device has checked it.`,
        `Backups: ${describeErasure(kept)}.`,
        ...(agent.identity().serverUrl ? [] : [WHOLE_FOLDER_NOTICE]),
      ]);
    }),
  );

  command(program, "undo <id>", "Revert a Conversation's last change to its folder", "undo ID")
    .option("--redo", "revert the last undo instead")
    .option("--dry-run", "say what would be reverted, and change nothing")
    .action((id: string, { redo, dryRun }: { redo?: boolean; dryRun?: boolean }) =>
      withAgent(output, async (agent) => {
        const conversation = await agent.open(id);
        if (dryRun) {
          const { id: _planId, ...plan } = await (await conversation.reader()).planUndo({ redo });
          return output.result({ conversationId: id, ...plan }, describeUndo(plan));
        }
        const undone = await conversation.undo({ redo });
        const listed = (title: string, paths: string[] = []): string[] =>
          paths.length > 0 ? [title, ...paths.map((path) => `  ${path}`)] : [];
        output.result({ conversationId: id, ...undone }, [
          ...listed(redo ? "Made the change again:" : "Undid the last change:", undone.paths),
          ...listed(LEFT_BY_UNDO, undone.left),
        ]);
      }),
    );
}
