// The commands as users type and script them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeSamples } from "@junior-sealed/agent";
import { expect, onTestFinished, test } from "vitest";
import { needProgram, needTestData, scratchFolder } from "./support/environment.ts";
import { buildProduct, machine, teamServer, waitFor } from "./support/product.ts";
import { calls, inSteps, mockModel, sharedPostgres } from "./support/suite.ts";

const postgres = sharedPostgres();

async function teamDevice(settings?: NodeJS.ProcessEnv) {
  const server = await teamServer({ DATABASE_URL: await postgres().createDatabase() });
  const folder = scratchFolder();
  await writeSamples(folder);
  return { server, folder, device: await server.enrol(settings) };
}

test("demo needs no passphrase, keychain or setting, runs a real Turn when a model is set, and leaves nothing", async () => {
  const model = await mockModel(() => "The notice period was changed without tracking.");
  const device = await machine({ JUNIOR_PASSPHRASE: "", ...model.env });
  const { code, stdout } = await device.run(["demo"]);

  expect(code).toBe(0);
  expect(stdout).toMatch(
    /WHAT YOU SEE +│ WHAT THE DATABASE HOLDS.*NOT TRACKED.*changed without tracking.*none is there/s,
  );
  expect(stdout).toContain('{"tool":"grep","status":"ok"}');
  expect(model.requests[0].body).toContain("one hundred and eighty");
  expect([existsSync(device.home), readdirSync(join(device.root, "tmp"))]).toEqual([false, []]);
});

test("first use sets up an account without printing its recovery key, which is then shown exactly once", async () => {
  const device = await machine();
  const first = await device.run(["status", "--json"]);
  expect(first.json).toMatchObject({
    server: { url: null, ok: true },
    model: { ok: false, problem: { code: "model_not_configured", message: expect.stringContaining("JUNIOR_MODEL") } },
    vault: { recoveryKeyUnseen: true },
    audit: { ok: true, publicKey: expect.stringMatching(/^[0-9a-f]{64}$/) },
    sandbox: { backend: expect.any(String), chosenBecause: expect.any(String), passed: expect.any(Boolean) },
  });
  expect(first.stderr).toContain("this computer alone");

  const { recoveryKey } = await device.json(["recovery-key"]);
  expect(first.stdout + first.stderr).not.toContain(recoveryKey);
  expect((await device.run(["recovery-key", "--json"])).json.error.code).toBe("recovery_key_already_shown");
});

test("extract needs no vault, reports each file by itself, and stores nothing", async (context) => {
  const corpus = needTestData(context, "corpus");
  const expected = JSON.parse(readFileSync(join(corpus, "expected.json"), "utf8"));
  const device = await machine({ JUNIOR_PASSPHRASE: "" });
  const { code, json } = await device.run([
    "extract",
    ...expected.map(({ file }) => join(corpus, file)),
    "missing.docx",
    "--json",
  ]);
  const collapse = (text: string) => text.replace(/\s+/g, " ");

  expect(code).toBe(1);
  expect(json.pop()).toMatchObject({ path: "missing.docx", error: { code: "file_not_found" } });
  expect(json).toHaveLength(expected.length);
  for (const [index, { file, refusal, mustContain = [], mustNotContain = [] }] of expected.entries()) {
    expect(json[index].error?.code, file).toBe(refusal && "password_protected");
    for (const words of mustContain) expect(collapse(json[index].text), file).toContain(collapse(words));
    for (const words of mustNotContain) expect(collapse(json[index].text), file).not.toContain(collapse(words));
  }
  expect(readdirSync(device.root, { recursive: true }).sort()).toEqual(["tmp", "user"]);
});

test("a mistake in a command is one JSON error that names the fix", async () => {
  const device = await machine();
  for (const [args, code, words] of [
    [["frobnicate"], "invalid_arguments", /no command "frobnicate"/],
    [["history"], "invalid_arguments", /argument 'id'/],
    [["chat", "-p", "Hi", "--retention", "soon"], "invalid_arguments", /90s/],
    [["tool", "grep", "--args", "{pattern}", "--folder", "."], "invalid_arguments", /not valid JSON/],
    [["tool", "grep"], "no_folder", /--folder/],
    [["init", "--server", "http://junior.example", "--invite", "X"], "insecure_server", /--allow-http/],
  ] as const) {
    expect(await device.run([...args, "--json"])).toMatchObject({
      code: 1,
      json: { error: { code, message: expect.stringMatching(words) } },
    });
  }
  expect(existsSync(device.home)).toBe(false);
});

test("a folder that holds the vault, or is the home or root folder, is refused, and a missing model leaves nothing behind", async () => {
  const { device, folder } = await teamDevice();
  for (const refused of [device.root, join(device.home, "vault"), device.env.HOME as string, "/"]) {
    expect((await device.run(["tool", "listDir", "--folder", refused, "--json"])).json.error.code).toBe(
      "folder_refused",
    );
  }
  expect((await device.run(["chat", "--folder", folder, "-p", "Hello", "--json"])).json.error.code).toBe(
    "model_not_configured",
  );
  expect(await device.json(["conversations"])).toEqual([]);
});

test("a scripted change parks with exit code 3, and is listed, denied, approved, undone, exported and deleted", async () => {
  const { device, folder } = await teamDevice({ JUNIOR_AUTHOR: "Buyer's counsel" });
  const before = readFileSync(join(folder, "Mutual NDA.docx"));
  const args = JSON.stringify({ path: "Mutual NDA.docx", edits: [{ oldText: "seven years", newText: "three years" }] });
  const parked = await device.run([
    "tool",
    "editFile",
    "--args",
    args,
    "--folder",
    folder,
    "--mode",
    "read-write",
    "--json",
  ]);
  expect(parked).toMatchObject({ code: 3, json: { status: "awaiting_approval", text: "", truncated: false } });
  const id = parked.json.conversationId;

  const [first] = await device.json(["approvals"]);
  expect(first).toMatchObject({ conversationId: id, tool: "editFile" });
  await device.json(["approvals", "deny", first.id]);
  expect(readFileSync(join(folder, "Mutual NDA.docx"))).toEqual(before);

  const again = await device.run(["tool", "editFile", "--args", args, "--conversation", id]);
  expect(again.stdout).toMatch(/clause 3\.1: .*\[-seven-\]\{\+three\+\} years/);
  await device.json(["approvals", "approve", /approve (\S+)/.exec(again.stderr)?.[1] as string]);
  expect((await device.run(["extract", join(folder, "Mutual NDA.docx")])).stdout).toContain(
    "[inserted by Buyer's counsel: three]",
  );
  expect(await device.json(["undo", id])).toMatchObject({ paths: ["Mutual NDA.docx"] });
  expect(readFileSync(join(folder, "Mutual NDA.docx"))).toEqual(before);

  const copy = join(scratchFolder(), "transcript.docx");
  await device.json(["export", id, "--out", copy]);
  expect((await device.run(["extract", copy])).stdout).toContain("Edit Mutual NDA.docx (denied)");
  expect((await device.run(["export", id, "--out", copy, "--json"])).json.error.message).toContain("already exists");

  expect((await device.json(["delete", id])).receipt).toMatchObject({ conversationId: id, reason: "deleted" });
  expect((await device.run(["history", id, "--json"])).json.error.code).toBe("conversation_expired");
});

test("with no command it opens the browser, keeping the one-use address and the passphrase from other programs", async (context) => {
  if (process.platform !== "linux") context.skip("The opener is replaced through xdg-open");
  const programs = scratchFolder();
  writeFileSync(
    join(programs, "xdg-open"),
    `#!/bin/sh\necho "$1 $JUNIOR_PASSPHRASE$AWS_SECRET_ACCESS_KEY$AWS_BEARER_TOKEN_BEDROCK" > ${programs}/part; mv ${programs}/part ${programs}/given`,
    { mode: 0o755 },
  );
  const device = await machine({
    PATH: `${programs}:${process.env.PATH}`,
    AWS_SECRET_ACCESS_KEY: "a",
    AWS_BEARER_TOKEN_BEDROCK: "b",
  });
  const app = device.start([]);
  await waitFor(() => existsSync(join(programs, "given")) && app.output.stdout.includes("token="));

  const page = readFileSync(join(programs, "given"), "utf8").trim();
  expect(page).toMatch(/open\.html$/);
  expect(readFileSync(page, "utf8")).toContain(/http:\S+/.exec(app.output.stdout)?.[0]);
  expect((await app.kill("SIGTERM")).code).toBe(0);
  expect(existsSync(page)).toBe(false);
});

test("a server that is down gives a clear error, in status too", async () => {
  const { device, server } = await teamDevice();
  await server.kill();
  expect(await device.run(["status", "--json"])).toMatchObject({
    code: 1,
    json: { server: { ok: false, problem: { code: "server_unreachable" } } },
  });
});

test("in a terminal, a lawyer unlocks, asks, sees checked quotations, approves, stops a reply and quits", async (context) => {
  const script = needProgram(context, "script");
  const review = inSteps(
    calls(["readFile", { path: "Mutual NDA.docx" }], ["writeFile", { path: "notes/memo.txt", content: "Too long." }]),
    '\u001b]0;owned\u0007The duties "continue for seven years after it ends", not "for ever and a day more".',
  );
  const model = await mockModel((request) =>
    request.messages.at(-1)?.text === "Ramble." ? { text: "Well, now", hold: true } : review(request),
  );
  const { device, folder } = await teamDevice(model.env);
  mkdirSync(join(folder, "notes"));
  writeFileSync(join(folder, "notes", "memo.txt"), "");
  const line = `'${process.execPath}' '${await buildProduct()}' chat --folder '${folder}' --mode read-write`;
  const terminal = spawn(script, ["-qec", `exec ${line}`, "/dev/null"], {
    env: { ...device.env, JUNIOR_PASSPHRASE: "", NO_COLOR: "1" },
  });
  onTestFinished(() => void terminal.kill());
  let [screen, read] = ["", 0];
  terminal.stdout.setEncoding("utf8").on("data", (text) => {
    screen += text;
  });
  async function answer(shown: string, keys: string) {
    await waitFor(() => screen.includes(shown, read));
    read = screen.indexOf(shown, read) + shown.length;
    terminal.stdin.write(keys);
  }

  await answer("Passphrase: ", `${device.env.JUNIOR_PASSPHRASE}\r`);
  await answer("> ", "How long do the duties last?\r");
  await answer("Approve?", "y\r");
  await answer("not found in the documents", "");
  await answer("> ", "Ramble.\r");
  await answer("Well, now", "\u0003");
  await answer("> ", "\u0004");

  expect((await once(terminal, "close"))[0]).toBe(0);
  expect(screen).toMatch(
    /Read Mutual NDA\.docx.*\{\+Too long\..*✓ .*found in Mutual NDA\.docx, clause 3\.1.*Stopped.*To continue/s,
  );
  expect(screen).not.toContain(device.env.JUNIOR_PASSPHRASE);
  expect(screen).not.toContain("\u001b]0;");
  expect(readFileSync(join(folder, "notes", "memo.txt"), "utf8")).toBe("Too long.");
});

test("a reply that is printed again still warns of a quotation that was not found", async () => {
  const model = await mockModel(
    inSteps(calls(["readFile", { path: "Mutual NDA.docx" }]), 'It says "the duties last for ever and a day".'),
  );
  const { device, folder } = await teamDevice(model.env);
  const { conversationId } = await device.json(["chat", "--folder", folder, "-p", "How long?"]);
  for (const args of [["resume"], ["chat", "--conversation"]]) {
    const { stdout } = await device.run([...args, conversationId]);
    expect(stdout).toContain("! “the duties last for ever and a day” not found");
  }
});

test("status gives the keys no tick when the server cannot be asked about them", async () => {
  const { server, device } = await teamDevice();
  expect((await device.run(["status"])).stdout).toContain("✓ Keys");
  await server.kill();
  expect((await device.run(["status"])).stdout).toMatch(/! Keys.*\n +Unknown whether/);
});

test("/undo names a file that it leaves in place", async (context) => {
  needProgram(context, "bwrap");
  const { device, folder } = await teamDevice((await mockModel(() => "Done.")).env);
  const command = "echo made > made.txt; until ls | grep -q own; do sleep 0.1; done";
  const flags = ["--folder", folder, "--mode", "read-write", "--yes", "--json"];
  const running = device.start(["tool", "bash", "--args", JSON.stringify({ command }), ...flags]);
  await waitFor(() => existsSync(join(folder, "made.txt")));
  writeFileSync(join(folder, "own.txt"), "Saved by the user meanwhile");
  const { conversationId } = (await running.finished).json;
  const { stdout } = await device.run(["chat", "--conversation", conversationId], { input: "/undo\n" });
  expect(stdout).toMatch(/^Left, since you may have saved them.*own\.txt/m);
  expect(existsSync(join(folder, "own.txt"))).toBe(true);
});
