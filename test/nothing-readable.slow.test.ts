// The leak test: use every feature that handles content through the real CLI, then search all that was stored.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createDesktopHost } from "@junior-sealed/desktop";
import { markdownToDocx } from "@junior-sealed/documents/write";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { needProgram, needTestData, scratchFolder } from "./support/environment.ts";
import { findLeaks } from "./support/leaks.ts";
import type { MockScript } from "./support/mock-provider.ts";
import { type Machine, machine, teamServer, waitFor } from "./support/product.ts";
import { smallPdf } from "./support/small-pdf.ts";
import { calls, inSteps, mockModel, sharedPostgres } from "./support/suite.ts";
import { recorded, rowAsked } from "./support/table-model.ts";

const SECRET = {
  folder: "Project Kingfisher",
  docxName: "Ospreygate licence",
  pdfName: "Wintergreen lease",
  docxText: "the royalty is nineteen marigolds a quarter",
  pdfText: "the tenant shall polish the weathervane",
  zippedName: "Larkspur side letter",
  zippedText: "the heliotrope is watered by the guarantor",
  prompt: "What do we owe the falconer",
  followUp: "And who minds the aviary",
  reply: "In my considered opinion",
  toolArgument: "heliotrope|weathervane",
  inventedTool: "summonTheBailiff",
  providerError: "upstream choked on the samphire",
  newWording: "twenty chrysanthemums",
  comment: "Agreed over luncheon",
  sentName: "Bellflower execution copy",
  redactedName: "Cornflower disclosure",
  memoName: "Primrose advice",
  misquotation: "the royalty is a dozen snowdrops",
  footnote: "Compare the hellebore schedule",
  answer: "Not before the crocuses",
  command: "echo periwinkle-manifest",
  author: "Counsel of Thistledown",
  deviceName: "Laptop of the conservatory",
  title: "Renamed to Quince Negotiation",
  search: "nineteen marigolds",
  tableQuestion: "Who tends the delphiniums",
  tableAnswer: "The under-gardener at Foxglove",
  tableName: "Snapdragon matrix",
  libraryName: "Hollyhock precedents",
  playbookName: "Columbine playbook",
  playbookText: "never concede the orangery",
  standingInstruction: "Address me as the keeper of the pergola",
  skillName: "prune-the-wisteria",
  skillText: "Cut back to the second bud",
  ownVocabulary: "espalier covenant",
  draft: "A half-written word on the gooseberries",
  modelKey: "sk-bergamot-0123456789",
};
const CORPUS = {
  "common-paper-mutual-nda.docx": "Neither party has changed the Standard Terms",
  "bonterms-mutual-nda.pdf": "Equitable Relief",
};
const SECRETS = Object.values(SECRET);
const [DOCX, PDF] = [`${SECRET.docxName}.docx`, `${SECRET.pdfName}.pdf`];

function contracts(): string {
  const folder = join(scratchFolder(), SECRET.folder);
  mkdirSync(folder);
  writeFileSync(join(folder, DOCX), markdownToDocx(`1. Fees\n   1. Under this licence ${SECRET.docxText}.`));
  writeFileSync(join(folder, PDF), smallPdf([`Each spring ${SECRET.pdfText}.`]));
  const zipped = zipSync({ [`${SECRET.zippedName}.txt`]: Buffer.from(SECRET.zippedText) });
  const headers = 'From: a@example.com\nContent-Type: application/zip; name="a.zip"\nContent-Transfer-Encoding: base64';
  writeFileSync(join(folder, "mail.eml"), `${headers}\n\n${Buffer.from(zipped).toString("base64")}\n`);
  return folder;
}

function library(): string {
  const folder = join(scratchFolder(), SECRET.libraryName);
  mkdirSync(folder);
  writeFileSync(join(folder, `${SECRET.playbookName}.docx`), markdownToDocx(SECRET.playbookText));
  writeFileSync(join(folder, "instructions.md"), SECRET.standingInstruction);
  writeFileSync(
    join(folder, "SKILL.md"),
    `---\nname: ${SECRET.skillName}\ndescription: Prunes.\n---\n${SECRET.skillText}`,
  );
  writeFileSync(
    join(folder, "vocabulary.json"),
    JSON.stringify([{ names: [SECRET.ownVocabulary], words: ["heliotrope"] }]),
  );
  return folder;
}

const review = inSteps(
  calls(["readFile", { path: DOCX }], ["readFile", { path: PDF }]),
  calls(
    ["grep", { pattern: SECRET.toolArgument }],
    [SECRET.inventedTool, { path: DOCX }],
    ["readFile", { path: `../${DOCX}` }],
  ),
  `${SECRET.reply}, "${SECRET.docxText}", but not "the royalty is waived entirely".`,
);
const script: MockScript = (request) => {
  const asked = request.messages.findLast(({ role }) => role === "user")?.text;
  if (rowAsked(request)) return recorded([SECRET.tableAnswer, SECRET.zippedText]);
  if (asked?.includes(SECRET.skillText) && request.system.includes(SECRET.standingInstruction))
    return inSteps(
      calls(["readFile", { path: `library:/${SECRET.playbookName}.docx` }]),
      `"${SECRET.playbookText}"`,
    )(request);
  if (asked === "Fail now")
    return { error: { status: 400, body: { error: { message: `${SECRET.providerError}: ${request.body}` } } } };
  return asked === SECRET.followUp ? `${SECRET.reply}, the tenant does.` : review(request);
};

async function reviewAndContinue(device: Machine, folder: string): Promise<string> {
  const first = await device.json(["chat", "--folder", folder, "-p", SECRET.prompt]);
  expect(first).toMatchObject({ status: "completed", reply: expect.stringContaining(SECRET.reply) });
  expect(first.quotations).toMatchObject([
    { found: true, source: { path: DOCX, place: "clause 1.1" } },
    { found: false },
  ]);
  const next = await device.json(["chat", "--conversation", first.conversationId, "-p", SECRET.followUp]);
  expect(next).toMatchObject({ conversationId: first.conversationId, status: "completed" });
  return first.conversationId;
}

/** Returns what the CLI wrote to standard error, which is often a log. */
async function useEverythingElse(device: Machine, folder: string, id: string): Promise<string> {
  const failed = await device.run(["chat", "--conversation", id, "-p", "Fail now", "--json"]);
  expect(failed).toMatchObject({ code: 1, json: { status: "failed", error: { code: "model_rejected" } } });
  expect(failed.stdout).not.toContain(SECRET.providerError);

  const tool = (name: string, args: object) =>
    device.run([
      "tool",
      name,
      "--args",
      JSON.stringify(args),
      "--conversation",
      id,
      "--mode",
      "read-write",
      "--yes",
      "--json",
    ]);
  const before = readFileSync(join(folder, DOCX));
  const edit = await tool("editFile", {
    path: DOCX,
    edits: [{ oldText: SECRET.search, newText: SECRET.newWording, comment: SECRET.comment }],
  });
  expect(edit.json.status).toBe("ok");
  const { comments } = (await tool("listChanges", { path: DOCX })).json.details;
  const answered = await tool("answerChanges", { path: DOCX, replies: [{ id: comments[0].id, text: SECRET.answer }] });
  expect(answered.json.status).toBe("ok");
  await device.json(["undo", id]);
  const memo = await tool("writeFile", {
    path: `${SECRET.memoName}.docx`,
    template: DOCX,
    content: `"${SECRET.pdfText}", but "${SECRET.misquotation}".[^1]\n\n[^1]: ${SECRET.footnote}`,
  });
  expect(memo.json.details.quotations).toMatchObject([{ found: true }, { found: false }]);
  await device.json(["undo", id]);
  const redline = await tool("compareFiles", { original: PDF, revised: DOCX, output: `${SECRET.sentName}.docx` });
  expect(redline.json.status).toBe("ok");
  await device.json(["undo", id]);
  const sent = await tool("prepareToSend", { path: DOCX, output: `${SECRET.sentName}.docx`, changes: "accept" });
  expect(sent.json.details.removed).toContainEqual({ kind: "comment", text: expect.stringContaining(SECRET.comment) });
  await device.json(["undo", id]);
  const redacted = await tool("redactFile", {
    path: DOCX,
    output: `${SECRET.redactedName}.docx`,
    texts: [SECRET.newWording],
  });
  expect(redacted.json.details.places).toMatchObject([{ text: SECRET.newWording }]);
  await device.json(["undo", id]);
  await device.json(["undo", id]);
  expect(readFileSync(join(folder, DOCX))).toEqual(before);
  const blackened = await tool("redactFile", {
    path: PDF,
    output: `${SECRET.redactedName}.pdf`,
    texts: [SECRET.pdfText],
  });
  expect(blackened.json.details.places).toMatchObject([{ text: SECRET.pdfText }]);
  await device.json(["undo", id]);

  const skill = await device.run([
    "chat",
    "--conversation",
    id,
    "--library",
    library(),
    "-p",
    `/${SECRET.skillName}`,
    "--json",
  ]);
  expect(skill.json.quotations).toMatchObject([{ text: SECRET.playbookText, inLibrary: {} }]);
  const ranked = await tool("searchPassages", { query: SECRET.ownVocabulary });
  const attached = `mail.eml/a.zip/${SECRET.zippedName}.txt`;
  expect(ranked.json.details.passages).toContainEqual(expect.objectContaining({ path: attached }));
  const table = await tool("reviewTable", {
    questions: [SECRET.tableQuestion],
    paths: [attached, PDF],
    output: `${SECRET.tableName}.xlsx`,
  });
  expect(table.json.details.rows).toMatchObject([
    { path: attached, cells: [{ answer: SECRET.tableAnswer, found: true }] },
    { path: PDF, cells: [{ found: false }] },
  ]);

  await device.json(["rename", id, SECRET.title]);
  expect(await device.json(["search", SECRET.search])).toContainEqual(
    expect.objectContaining({ id, title: SECRET.title }),
  );
  expect((await device.json(["export", id])).transcript).toContain(SECRET.docxText);
  const mistaken = await device.run(["history", SECRET.prompt, "--json"]);
  expect(mistaken.json.error.code).toBe("conversation_not_found");
  const rotated = await device.run(["devices", "rotate", "--json"]);
  expect(rotated.json.generation).toBe(2);
  // A Receipt is kept for good, so it must hold nothing of its Conversation.
  const brief = await device.json(["tool", "listDir", "--folder", folder]);
  await device.json(["rename", brief.conversationId, SECRET.title]);
  await device.json(["delete", brief.conversationId]);
  expect(await device.json(["receipts"])).toMatchObject([{ conversationId: brief.conversationId }]);
  return [failed, edit, answered, memo, redline, sent, redacted, blackened, skill, ranked, table, mistaken, rotated]
    .map(({ stderr }) => stderr)
    .join("");
}

/** Leaves a draft in the app's message box. The app needs no embedded server, since the device is a team's. */
async function typeWithoutSending({ home, env }: Machine, id: string): Promise<void> {
  const host = createDesktopHost({ home, env });
  const post = { method: "POST", headers: { "content-type": "application/json" } };
  const body = JSON.stringify({ id, text: SECRET.draft });
  const call = async (name: string) =>
    (await host.fetch(new Request(`junior://app/api/${name}`, { ...post, body }))).json();
  await call("saveDraft");
  expect(await call("draft")).toEqual({ result: SECRET.draft });
  await host.close();
}

function expectEarlierResultsInContext(bodies: string[]): void {
  const followUps = bodies.filter((body) => body.includes(SECRET.followUp));
  expect(followUps.length).toBeGreaterThan(0);
  for (const body of followUps) {
    for (const text of [SECRET.docxText, SECRET.pdfText, SECRET.zippedText, SECRET.prompt])
      expect(body).toContain(text);
  }
}

describe("on a team server", () => {
  // Logging every statement with its parameters shows all that the database is ever sent.
  const postgres = sharedPostgres({ settings: { log_statement: "all" } });

  test("a review through the relay leaves nothing readable in the database, its logs or the device", async () => {
    const model = await mockModel(script);
    const database = await postgres().createDatabase();
    const server = await teamServer({
      DATABASE_URL: database,
      JUNIOR_LOG_LEVEL: "debug",
      JUNIOR_ERASURE_STORE: "file:erasure.keys",
      ...model.env,
      JUNIOR_MODEL_KEY: SECRET.modelKey,
    });
    const device = await machine({ JUNIOR_AUTHOR: SECRET.author });
    const { code } = await server.json(["server", "invite", "counsel@example.com"]);
    const { recoveryKey } = await device.json([
      "init",
      "--server",
      server.url,
      "--invite",
      code,
      "--name",
      SECRET.deviceName,
    ]);
    const folder = contracts();

    const id = await reviewAndContinue(device, folder);
    const stderr = await useEverythingElse(device, folder, id);
    await typeWithoutSending(device, id);
    expectEarlierResultsInContext(model.requests.map(({ body }) => body));
    expect(server.logs()).toContain("/v1/relay");
    expect(await server.json(["server", "erase"])).toMatchObject({ epoch: 2 });
    await server.json(["server", "audit", "--out", join(server.root, "bundle")]);

    const stored = async () => {
      await postgres().query(database, "checkpoint");
      return {
        paths: [postgres().dataDir, postgres().logPath, server.root, device.root],
        texts: { dump: await postgres().dump(database), "the server's log": server.logs(), "standard error": stderr },
      };
    };
    const keys = [recoveryKey, device.env.JUNIOR_PASSPHRASE as string];
    expect(findLeaks([...SECRETS, ...keys], await stored())).toEqual([]);

    // The same search finds a control, in every place and spelling that matters.
    const control = "a planted control, for the search to find";
    await postgres().query(database, "create table planted as select $1::text as plain, $2::bytea as bytes", [
      control,
      Buffer.from(control),
    ]);
    writeFileSync(join(device.home, "planted"), Buffer.from(`x${control}`).toString("base64"));
    const found = findLeaks([control], await stored()).join("\n");
    for (const place of [
      /plain in .*pg_wal/,
      /plain in .*\/base\//,
      /plain in .*postgres.log/,
      /hex in dump/,
      /base64 in .*planted/,
    ]) {
      expect(found).toMatch(place);
    }
  }, 600_000);

  /** Does `work` on a new server and device, and searches all that either stored. */
  async function leaksOf(secrets: string[], work: (device: Machine) => Promise<string>): Promise<string[]> {
    const database = await postgres().createDatabase();
    const server = await teamServer({ DATABASE_URL: database, JUNIOR_LOG_LEVEL: "debug" });
    const device = await server.enrol();
    const stderr = await work(device);
    await postgres().query(database, "checkpoint");
    const paths = [postgres().dataDir, postgres().logPath, server.root, device.root];
    return findLeaks(secrets, { paths, texts: { "the server's log": server.logs(), stderr } });
  }

  test("real contracts leave nothing readable", async (context) => {
    const folder = scratchFolder();
    for (const name of Object.keys(CORPUS)) {
      copyFileSync(needTestData(context, "corpus", "contracts", name), join(folder, name));
    }
    const leaks = await leaksOf(Object.entries(CORPUS).flat(), async (device) => {
      const args = JSON.stringify({ pattern: Object.values(CORPUS).join("|") });
      const { stdout, stderr } = await device.run(["tool", "grep", "--folder", folder, "--args", args]);
      for (const words of Object.entries(CORPUS).flat()) expect(stdout).toContain(words);
      return stderr;
    });
    expect(leaks).toEqual([]);
  });

  test("a command leaves nothing readable", async (context) => {
    needProgram(context, "bwrap");
    const leaks = await leaksOf(SECRETS, async (device) => {
      const args = ["--args", JSON.stringify({ command: `${SECRET.command} > notes.txt; ls` })];
      const writing = ["--folder", contracts(), "--mode", "read-write", "--yes", "--json"];
      const { json, stdout, stderr } = await device.run(["tool", "bash", ...args, ...writing]);
      expect(json.status).toBe("ok");
      expect(stdout).toContain(DOCX);
      return stderr;
    });
    expect(leaks).toEqual([]);
  });
});

test("two processes at once on the embedded server both keep their work, and nothing readable", async () => {
  // Neither gets its first reply until both have asked, so they really do overlap.
  let asking = 0;
  const model = await mockModel(async (request) => {
    asking++;
    await waitFor(() => asking >= 2);
    return script(request);
  });
  const device = await machine({ ...model.env, JUNIOR_MODEL_KEY: SECRET.modelKey, JUNIOR_AUTHOR: SECRET.author });
  const folder = contracts();

  const ids = await Promise.all([reviewAndContinue(device, folder), reviewAndContinue(device, folder)]);
  expectEarlierResultsInContext(model.requests.map(({ body }) => body));
  const listed = await device.json(["conversations"]);
  expect(listed.map(({ id }) => id).sort()).toEqual(ids.toSorted());
  expect(listed[0].title).toBe(SECRET.prompt);
  const stderr = await useEverythingElse(device, folder, ids[0]);

  expect(findLeaks(SECRETS, { paths: [device.root], texts: { stderr } })).toEqual([]);
  // A Conversation's id is stored in the clear, so finding it shows that the search reads the database and its log.
  const found = findLeaks([ids[0]], { paths: [device.root] }).join("\n");
  expect(found).toMatch(/pg_wal/);
  expect(found).toMatch(/\/base\//);
}, 300_000);
