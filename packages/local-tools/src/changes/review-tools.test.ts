import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { docx, LEASE_PDF } from "../test-support/documents.ts";
import { scratchToolbox } from "../test-support/scratch-toolbox.ts";

const THEIRS = {
  "Theirs.docx": docx(
    "Pay within {-thirty}{+sixty} days.{#Too short for us}",
    "We are {+not }liable. See clause 1.",
    "Notices.",
  ),
};

async function approved(toolbox, name, args) {
  const planned = await toolbox.propose(name, args);
  if (planned.output) return planned;
  return { ...planned, output: await toolbox.run(name, args, { approved: planned.proposal }) };
}

test("their markup is listed, answered on a copy, and can be undone", async () => {
  const { toolbox, root } = scratchToolbox(THEIRS);
  const listed = await toolbox.run("listChanges", { path: "Theirs.docx" });
  const { changes, comments } = listed.details;
  expect(changes).toMatchObject([
    { kind: "replacement", author: "Seller", place: "clause 1", text: "thirty → sixty" },
    { kind: "insertion", place: "clause 2" },
  ]);
  expect(listed.text).toContain(
    `${changes[0].id} replacement by Seller, clause 1: Pay within [-thirty-]{+sixty+} days.`,
  );

  const answers = {
    accept: [changes[0].id],
    reject: ["all"],
    replies: [{ id: Number(comments[0].id), text: "Agreed." }],
  };
  const { proposal, output } = await approved(toolbox, "answerChanges", {
    path: "Theirs.docx",
    output: "Ours.docx",
    ...answers,
  });
  expect(proposal.summary).toContain("accept 1 change, reject 1 change, reply to 1 comment");
  expect(proposal.changes[1]).toMatchObject({
    place: "clause 2: reject the insertion by Seller",
    pieces: [{}, { kind: "deleted", text: "not " }, {}],
  });
  expect(output.text).toContain("0 tracked changes are still open");
  expect((await toolbox.readDocument("Ours.docx")).text).toMatch(
    /within sixty days.*\[reply by Buyer's counsel, [\d-]+: Agreed.\].*We are liable/s,
  );
  expect(readFileSync(join(root, "Theirs.docx")).equals(THEIRS["Theirs.docx"])).toBe(true);
  await toolbox.undo();
  expect(existsSync(join(root, "Ours.docx"))).toBe(false);
});

test("a stale typed reference is shown on the approval and told to the model", async () => {
  const edits = [{ oldText: "Pay within", newText: "Scope.\nPay within" }];
  const { proposal, output } = await approved(scratchToolbox(THEIRS).toolbox, "editFile", {
    path: "Theirs.docx",
    edits,
  });
  expect(proposal.warnings).toEqual([
    "clause 3 refers to clause 1 in typed text, which was not changed. That clause is now 2.",
  ]);
  expect(output.text).toContain(proposal.warnings[0]);
});

test("a template is filled on a copy with no tracking, and never in place", async () => {
  const { toolbox } = scratchToolbox({
    "NDA.docx": docx("[Party] agrees.", "[Party] signs on [date]."),
    "a.txt": "Fee, Feed, Fee",
  });
  const args = { path: "NDA.docx", track: false, edits: [{ oldText: "[Party]", newText: "Acme", all: true }] };
  expect((await approved(toolbox, "editFile", args)).output).toMatchObject({ code: "invalid_arguments" });
  expect((await approved(toolbox, "editFile", { ...args, output: "./NDA.docx" })).output).toMatchObject({
    code: "invalid_arguments",
  });
  expect((await approved(toolbox, "editFile", { ...args, output: "NDA.pdf" })).output).toMatchObject({
    code: "invalid_arguments",
  });
  await approved(toolbox, "editFile", { ...args, output: "Acme.docx" });
  expect((await toolbox.readDocument("Acme.docx")).text).toBe("1. Acme agrees.\n2. Acme signs on [date].\n");
  expect((await toolbox.run("checkDocument", { path: "Acme.docx" })).details.findings).toMatchObject([
    { kind: "blank", place: "clause 2", text: "[date]" },
  ]);
  await approved(toolbox, "editFile", { path: "a.txt", edits: [{ oldText: "Fee", newText: "Charge", all: true }] });
  expect((await toolbox.readDocument("a.txt")).text).toBe("Charge, Feed, Charge");
});

test.for(["[REDACTED]", "Redacted", "[Confidential]", "(withheld)", "XXXX", "[***]", "████"])(
  "an edit to %s is refused, and points to redactFile",
  async (mask) => {
    const edits = [{ oldText: "Notices", newText: mask }];
    const { output } = await approved(scratchToolbox(THEIRS).toolbox, "editFile", { path: "Theirs.docx", edits });
    expect(output).toMatchObject({ code: "edit_refused", text: expect.stringContaining("redactFile") });
  },
);

test.for([
  ["refused", "withheld"],
  ["proprietary", "confidential, proprietary"],
  ["a copy", "a redacted copy"],
])("ordinary drafting is not taken for a redaction: %s to %s", async ([oldText, newText]) => {
  const sentence = "Consent to a copy of proprietary papers shall not be refused.";
  const { toolbox } = scratchToolbox({ "Deed.docx": docx(sentence) });
  const { output } = await approved(toolbox, "editFile", { path: "Deed.docx", edits: [{ oldText, newText }] });
  expect(output).toMatchObject({ status: "ok", text: expect.stringContaining("Made 1 tracked change") });
});

test("a PDF takes a highlight with a comment, and no other change", async () => {
  const { toolbox } = scratchToolbox({ "Lease.pdf": LEASE_PDF });
  const edit = (newText) =>
    approved(toolbox, "editFile", {
      path: "Lease.pdf",
      edits: [{ oldText: "due monthly", newText, comment: "Quarterly?" }],
    });
  expect((await edit("due yearly")).output).toMatchObject({ code: "unsupported_format" });
  expect((await edit("due monthly")).proposal.changes).toMatchObject([{ place: "page 2", comment: "Quarterly?" }]);
  expect((await toolbox.readDocument("Lease.pdf")).text).toMatch(/highlighted by Buyer's counsel.*Quarterly\?/);
  expect(await toolbox.run("listChanges", { path: "Lease.pdf" })).toMatchObject({ code: "unsupported_format" });
});
