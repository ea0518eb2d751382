// Freezes what this version stores, by running the built product: node test/releases/freeze.ts
// Run it once for a release that changes a stored format. A fixture of an earlier release is never made again.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { writeSamples } from "@junior-sealed/agent";
import { ROOT } from "../../scripts/build.js";
import { type MockScript, startMockProvider } from "../support/mock-provider.ts";
import { startPostgres } from "../support/postgres.ts";
import { recorded, rowAsked } from "../support/table-model.ts";

const run = promisify(execFile);
const product = join(ROOT, "dist/lib/junior-sealed.js");
const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const passphrase = "a frozen test passphrase";
const by = ["--by", "Administrator"];

const script: MockScript = (request) => {
  const { system, messages } = request;
  if (rowAsked(request)) return recorded(["Seven years", "continue for seven years"]);
  if (system.includes("You review one action")) return '{"verdict": "allow", "reason": "As asked."}';
  if (system.includes("You summarise")) return "The drafts were read.";
  const { role, text } = messages.at(-1) ?? {};
  if (role === "tool") return 'They "continue for seven years after it ends".';
  if (text === "Fail.") return { text: "The duties", cut: true };
  const edit = {
    name: "editFile",
    input: { path: "Mutual NDA.docx", edits: [{ oldText: "seven years", newText: "five years" }] },
  };
  if (text === "Shorten them.") return { toolCalls: [edit] };
  if (text === "Write a memo.")
    return { toolCalls: [{ name: "writeFile", input: { path: "Memo.txt", content: "Agreed." } }] };
  const paths = ["Mutual NDA.docx", "Playbook.docx", "Services Agreement - our draft.docx"];
  return { toolCalls: paths.map((path) => ({ name: "readFile", input: { path } })) };
};

/**
 * A review, a failure, a compaction, a table, copies to send, an edit, a waiting approval, an erased deletion and a
 * rotation, kept by a Hold.
 */
async function work(
  folder: string,
  settings: NodeJS.ProcessEnv,
  joining: (cli: (...args: string[]) => Promise<{ code: string }>) => Promise<string[]>,
) {
  const env = {
    ...settings,
    JUNIOR_HOME: join(folder, "home"),
    JUNIOR_PASSPHRASE: passphrase,
    JUNIOR_AUTHOR: "Counsel",
  };
  async function cli(...args: string[]) {
    const { stdout } = await run(process.execPath, [product, ...args, "--json"], { env }).catch((failed) => failed);
    const result = JSON.parse(stdout);
    if (result.error && !result.status) throw new Error(`${args.join(" ")}: ${result.error.message}`);
    return result;
  }
  const contracts = join(folder, "contracts");
  await writeSamples(contracts);
  const { accountId, recoveryKey } = await cli("init", "--name", "Office laptop", ...(await joining(cli)));
  const { conversationId: id } = await cli(
    "chat",
    "--folder",
    contracts,
    "--mode",
    "read-write",
    "-p",
    "How long do the duties last?",
  );
  await cli("chat", "--conversation", id, "-p", "Fail.");
  const path = "Mutual NDA.docx";
  for (const [tool, args] of Object.entries({
    searchPassages: { query: "How long does confidentiality last?" },
    reviewTable: { questions: ["How long do the duties last?"], paths: [path], output: "Table.xlsx" },
    checkDocument: { path },
    prepareToSend: { path, output: "To send.docx", changes: "keep" },
    redactFile: { path, output: "Redacted.docx", texts: ["seven years"] },
  })) {
    const { status } = await cli("tool", tool, "--conversation", id, "--args", JSON.stringify(args), "--yes");
    if (status !== "ok") throw new Error(`${tool} did not work.`);
  }
  await cli("chat", "--conversation", id, "-p", "Shorten them.", "--yes");
  await cli("rename", id, "The NDA");
  await cli("delete", (await cli("tool", "listDir", "--folder", contracts)).conversationId);
  await cli("devices", "rotate");
  await cli("chat", "--conversation", id, "-p", "Write a memo.");
  await cli("server", "erase", ...by);
  await cli("server", "hold", "add", accountId, "--matter", "Fixture", ...by);
  const { publicKey } = await cli("server", "audit", "--out", join(folder, "bundle"), ...by);
  const expected = { passphrase, recoveryKey, publicKey, id, history: await cli("history", id) };
  writeFileSync(join(folder, "expected.json"), JSON.stringify(expected));
}

const scratch = mkdtempSync(join(tmpdir(), "junior-freeze-"));
const [alone, team] = [join(scratch, "alone"), join(scratch, "team")];
const [model, postgres] = [await startMockProvider(script), await startPostgres()];
writeFileSync(join(scratch, "policy.json"), '{"guardian": true}');
const shared = { ...model.env, JUNIOR_MODEL_CONTEXT: "4500", JUNIOR_POLICY: join(scratch, "policy.json") };
await work(alone, shared, async () => []);

const serverEnv = {
  ...shared,
  DATABASE_URL: await postgres.createDatabase(),
  JUNIOR_SERVER_HOME: join(team, "server"),
  JUNIOR_ERASURE_STORE: `file:${join(team, "keys", "erasure.keys")}`,
  JUNIOR_RESTORE_WINDOW: "0s",
};
mkdirSync(join(team, "keys"), { recursive: true });
const server = spawn(process.execPath, [product, "server", "start", "--port", "0", "--json"], { env: serverEnv });
const { url } = JSON.parse(String(await once(server.stdout, "data")));
await work(team, serverEnv, async (cli) => [
  "--server",
  url,
  "--invite",
  (await cli("server", "invite", "counsel@example.com", ...by)).code,
]);
server.kill();
await once(server, "exit");
writeFileSync(join(team, "database.sql"), await postgres.dump(serverEnv.DATABASE_URL, "--no-owner"));
await Promise.all([model.close(), postgres.stop()]);

const archive = join(scratch, `${version}.tar.xz`);
await run("tar", [
  "--create",
  "--xz",
  "--owner=0",
  "--group=0",
  "--numeric-owner",
  "--file",
  archive,
  "-C",
  scratch,
  "alone",
  "team",
]);
mkdirSync(join(ROOT, "test/fixtures"), { recursive: true });
cpSync(archive, join(ROOT, "test/fixtures", `${version}.tar.xz`), { force: false, errorOnExist: true });
rmSync(scratch, { recursive: true });
