import { randomBytes } from "node:crypto";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  type Agent,
  type Conversation,
  createAccount,
  describeCall,
  problemOf,
  writeSamples,
} from "@junior-sealed/agent";
import { hasCode, JuniorError, type StoredRow } from "@junior-sealed/protocol";
import type { Command } from "commander";
import { command } from "../command.ts";
import { interruptible } from "../terminal/interrupt.ts";
import type { Output } from "../terminal/output.ts";
import { sideBySide } from "../terminal/side-by-side.ts";
import { usingAgent, withDevice } from "../this-device.ts";

const DRAFTS = {
  original: "Services Agreement - our draft.docx",
  revised: "Services Agreement - supplier's draft.docx",
};
const QUESTION = "What did the supplier change in its draft, and which changes go beyond our playbook?";
/** Words that the tour's results hold, and so words that its database must not. */
const SEARCHED_WORDS = ["hundred and eighty days", "Mutual NDA", "written notice"];

interface Exhibit {
  sees: string;
  stored: StoredRow;
}

async function takeTour(output: Output, agent: Agent, folder: string, signal: AbortSignal): Promise<Conversation> {
  const conversation = await agent.start({ folder, title: "Review the supplier's draft" });
  await conversation.callTool("grep", { pattern: "terminate .* notice" }, { signal });
  await conversation.callTool("compareFiles", DRAFTS, { signal });
  try {
    const { name } = await agent.model();
    output.note(["dim", `Asking ${name}…`]);
    await conversation.send(QUESTION, { signal });
  } catch (error) {
    const why = hasCode(error, "model_not_configured")
      ? "No model is set, so this tour runs the tools alone."
      : problemOf(error).message;
    output.note(["dim", why]);
  }
  return conversation;
}

async function exhibitsOf(conversation: Conversation): Promise<Exhibit[]> {
  const exhibits: Exhibit[] = [];
  for (const item of conversation.transcript()) {
    const { seq, sees } =
      item.kind === "tool"
        ? { seq: item.result?.seq ?? item.seq, sees: `${describeCall(item)}\n\n${item.result?.text ?? ""}` }
        : { seq: item.seq, sees: item.kind === "user" ? `You: ${item.text}` : item.text };
    exhibits.push({ sees, stored: await conversation.storedRow(seq) });
  }
  return exhibits;
}

function describeRow({ seq, type, payload, ciphertext }: StoredRow): string {
  const hex = String(ciphertext).replace(/^\\x/, "");
  return `seq ${seq}, ${type}\npayload: ${JSON.stringify(payload)}\n\nciphertext, ${hex.length / 2} bytes:\n${hex.slice(0, 120)}…`;
}

/** Reads every byte that the tour left on disk outside the contracts' folder. */
async function searchDisk(home: string): Promise<{ files: number; found: string[] }> {
  const entries = (await readdir(home, { recursive: true, withFileTypes: true })).filter((entry) => entry.isFile());
  const found = new Set<string>();
  for (const { parentPath, name } of entries) {
    const bytes = await readFile(join(parentPath, name));
    for (const words of SEARCHED_WORDS) if (bytes.includes(words)) found.add(words);
  }
  return { files: entries.length, found: [...found] };
}

async function demo(output: Output, scratch: string, signal: AbortSignal): Promise<void> {
  const [home, folder] = [join(scratch, "home"), join(scratch, "contracts")];
  // The user's own vault, server and policy are left alone. Only the model's settings carry over.
  const unset = { JUNIOR_SERVER_HOME: "", JUNIOR_POLICY: "" };
  const env = { ...process.env, ...unset, JUNIOR_HOME: home, JUNIOR_PASSPHRASE: randomBytes(32).toString("hex") };
  output.note(["dim", "Making a throwaway vault and database…"]);
  const contracts = await writeSamples(folder);
  const exhibits = await withDevice(
    async (device) =>
      usingAgent(await createAccount(device), async (agent) =>
        exhibitsOf(await takeTour(output, agent, folder, signal)),
      ),
    env,
  );
  if (signal.aborted) throw new JuniorError("cancelled", "Cancelled.");
  const { files, found } = await searchDisk(home);
  output.result({ contracts, exhibits, searched: { files, words: SEARCHED_WORDS, found } }, [
    "",
    "A folder of fictional contracts:",
    ...contracts.map((name) => `  ${name}`),
    "",
  ]);
  const width = Math.min(140, Math.max(60, process.stdout.columns || 110));
  for (const line of sideBySide(
    [
      ["WHAT YOU SEE", "WHAT THE DATABASE HOLDS"],
      ...exhibits.map(({ sees, stored }) => [sees, describeRow(stored)] as const),
    ],
    width,
  ))
    output.line(line);
  output.line(
    `\nSearched all ${files} files of the database and the vault for ${SEARCHED_WORDS.map((words) => `“${words}”`).join(", ")}:`,
  );
  output.line(found.length ? ["red", `found ${found.join(", ")}.`] : ["green", "none is there."]);
  output.line("\nThe tour's files are now deleted. To work on your own: junior-sealed chat --folder DIR");
  if (found.length) output.exitCode = 1;
}

export function addDemoCommand(program: Command, output: Output): void {
  command(program, "demo", "A tour on sample contracts: what you see, beside what the database holds", "demo").action(
    () =>
      interruptible(async (signal) => {
        const scratch = await mkdtemp(join(tmpdir(), "junior-sealed-demo-"));
        await demo(output, scratch, signal).finally(() => rm(scratch, { recursive: true, force: true }));
      }),
  );
}
