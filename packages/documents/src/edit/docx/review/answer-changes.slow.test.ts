import * as fc from "fast-check";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { libreOfficeTexts } from "../../../../../../test/support/libre-office.ts";
import { corpusFiles } from "../../../formats/docx/test-support/corpus.ts";
import * as word from "../../../formats/docx/test-support/word-file.ts";
import { rewriteBody } from "../../../write/test-support/drafts.ts";
import { pandoc, schemaErrors } from "../../../write/test-support/judges.ts";
import { answerChanges, listChanges } from "../../index.ts";
import { contract, edit, OPTIONS, partOf } from "../test-support/editing.ts";

const { linesOf, paragraph, row, run, table, tracked, wordFile } = word;
const list = (bytes) => listChanges(bytes, "Contract.docx");
const answer = (bytes, answers) => answerChanges(bytes, answers, OPTIONS).bytes;
const summary = (bytes) =>
  list(bytes).changes.map(({ kind, author, deleted, inserted }) => [kind, author, deleted, inserted].join("|"));
const ending = (kind, author = "Seller") => `<w:rPr>${tracked(kind, author)}</w:rPr>`;
const both = (bytes) => [linesOf(answer(bytes, { accept: ["all"] })), linesOf(answer(bytes, { reject: ["all"] }))];

test("a replacement is one change, however Word has cut it up", () => {
  const replaced =
    tracked("del", "Seller", run("thir") + run("ty", "<w:b/>")) +
    "<w:proofErr/>" +
    tracked("ins", "Seller", "six") +
    tracked("ins", "Seller", "ty");
  const file = wordFile(paragraph(run("1. Pay in ") + replaced + run(" days") + tracked("ins", "Buyer", " at most")));
  expect(summary(file)).toEqual(["replacement|Seller|thirty|sixty", "insertion|Buyer|| at most"]);
  const [first, second] = list(file).changes;
  expect(first.place).toBe("clause 1");
  const partly = answer(file, { reject: [first.id] });
  expect(linesOf(partly)).toEqual(["1. Pay in thirty days[inserted by Buyer:  at most]"]);
  expect(list(partly).changes.map(({ id }) => id)).toEqual([second.id]);
});

test("a counter-proposal over their insertion is answered apart from it", () => {
  const file = wordFile(
    paragraph(tracked("ins", "Seller", run("not ") + tracked("del", "Buyer", "ever ")) + run("liable")),
  );
  const [theirs, ours] = list(file).changes.map(({ id }) => id);
  expect(linesOf(answer(file, { accept: [theirs] }))).toEqual(["not [deleted by Buyer: ever ]liable"]);
  expect(linesOf(answer(file, { reject: [ours] }))).toEqual(["[inserted by Seller: not ever ]liable"]);
  expect(linesOf(answer(file, { reject: [theirs] }))).toEqual(["liable"]);
});

test("paragraphs are split, joined, added and removed, also at the end of a cell", () => {
  const body =
    paragraph("One ", ending("ins")) +
    paragraph("two") +
    paragraph("Three ", ending("del")) +
    paragraph("four") +
    paragraph(tracked("del", "Seller", "Gone"), ending("del")) +
    table(row([paragraph(tracked("ins", "Seller", "New"), ending("ins")), "x"]));
  expect(both(wordFile(body))).toEqual([
    ["One", "two", "Three four", "New | x"],
    ["One two", "Three", "four", "Gone", "| x"],
  ]);
});

test("both ends of a move are one change", () => {
  const end = (kind, id, content) =>
    `<w:${kind}RangeStart w:id="${id}" w:author="Seller" w:name="move1"/>${tracked(kind, "Seller", content)}<w:${kind}RangeEnd w:id="${id}"/>`;
  const file = wordFile(paragraph(run("A") + end("moveFrom", 1, " b")) + paragraph(run("C") + end("moveTo", 2, " b")));
  expect(summary(file)).toEqual(["move|Seller| b| b"]);
  expect(both(file)).toEqual([
    ["A", "C b"],
    ["A b", "C"],
  ]);
  expect(partOf(answer(file, { accept: ["all"] }))).not.toContain("move");
});

test("a row is one change, and a table goes with its last row", () => {
  const file = wordFile(
    table(row([tracked("ins", "Seller", "Fee"), tracked("ins", "Seller", "9")], tracked("ins", "Seller"))) +
      paragraph("End"),
  );
  expect(summary(file)).toEqual(["row_insertion|Seller||Fee9"]);
  expect(both(file)).toEqual([["Fee | 9", "End"], ["End"]]);
  expect(partOf(answer(file, { reject: ["all"] }))).not.toContain("w:tbl");
});

test("rejected formatting goes back to what it was, numbering included", () => {
  const was = (name, old) =>
    `<w:${name}Change w:id="${old.length}" w:author="Seller"><w:${name}>${old}</w:${name}></w:${name}Change>`;
  const file = wordFile(
    word.numbered(run("Cap", `<w:b/>${was("rPr", "<w:i/>")}`), 0, 1, was("pPr", '<w:jc w:val="center"/>')),
    { numbering: word.CLAUSES },
  );
  expect(list(file).changes.map(({ kind }) => kind)).toEqual(["formatting"]);
  expect(both(file)).toEqual([["1. Cap"], ["Cap"]]);
  expect(partOf(answer(file, { reject: ["all"] }))).toContain(
    '<w:pPr><w:jc w:val="center"/></w:pPr><w:r><w:rPr><w:i/></w:rPr>',
  );
});

test("both copies of a text box are answered together, and a removed note leaves the file", () => {
  const body = paragraph(
    run("A") +
      word.textBox(paragraph(tracked("del", "Seller", "boxed"))) +
      run("B") +
      tracked("del", "Seller", word.noteReference(2)),
  );
  const file = wordFile(body, { footnotes: word.note(2, "Secret note") });
  expect(list(file).changes).toHaveLength(2);
  const accepted = answer(file, { accept: ["all"] });
  expect(partOf(accepted) + partOf(accepted, "word/footnotes.xml")).not.toMatch(/boxed|Secret/);
});

test("an id that the file does not have, or two answers to one change, change nothing", () => {
  const { bytes } = edit(contract, "by cheque", "by card");
  const [{ id }] = list(bytes).changes;
  expect(() => answer(bytes, { accept: [id, "c00000"] })).toThrow(/was not changed.*no change with the id "c00000"/);
  expect(() => answer(bytes, { accept: [id], reject: [id] })).toThrow(/both accepted and rejected/);
  expect(() => answer(bytes, { resolve: ["9"] })).toThrow(/no comment with the id/);
  expect(() => answer(bytes, {})).toThrow(/nothing to answer/);
});

test("a reply joins its thread, a thread is resolved, and a deleted comment leaves no trace", async (context) => {
  const one = edit(contract, "by cheque", "by card", "Why a card?").bytes;
  const two = edit(one, "by bank transfer", "by bank transfer", "Private thought").bytes;
  const ids = Object.fromEntries(list(two).comments.map(({ text, id }) => [text, id]));
  const replied = answer(two, {
    replies: [{ id: ids["Why a card?"], text: "It is <quick>.\nAnd cheap." }],
    deleteComments: [ids["Private thought"]],
    accept: ["all"],
  });
  const done = answer(replied, { replies: [{ id: ids["Why a card?"], text: "Agreed" }], resolve: ["all"] });
  expect(list(replied).comments).toMatchObject([
    { text: "Why a card?", resolved: false, replies: [{ author: "Us", text: "It is <quick>.\nAnd cheap." }] },
  ]);
  expect(list(done).comments).toMatchObject([
    { resolved: true, place: "clause 1.1(b)", replies: [{}, { text: "Agreed" }] },
  ]);
  expect(partOf(done, "word/comments.xml")).not.toContain("Private");
  expect(partOf(done).match(/<w:comment(?:RangeStart|RangeEnd|Reference)/g)).toHaveLength(9);
  expect(pandoc(context, done, "--track-changes=all", "--to=markdown")).toContain("Agreed");
  expect(await schemaErrors(done)).toEqual(await schemaErrors(contract));
});

const markedUp = (context) =>
  corpusFiles(context, "formats").filter(({ name, bytes }) => listChanges(bytes, name).changes.length > 0);
const wordsOf = (text) => text.replace(/[^\p{L}\p{N}]+/gu, "");

test("accepting or rejecting all of a real file's changes agrees with pandoc, and adds no schema error", async (context) => {
  const files = markedUp(context);
  expect(files.length).toBeGreaterThan(5);
  const results = [];
  for (const { name, bytes } of files) {
    const known = new Set(await schemaErrors(bytes));
    for (const choice of ["accept", "reject"]) {
      const result = answer(bytes, { [choice]: ["all"] });
      results.push(result);
      expect(list(result).changes, name).toEqual([]);
      expect(
        (await schemaErrors(result)).filter((error) => !known.has(error)),
        `${name} ${choice}`,
      ).toEqual([]);
      // Pandoc keeps the number of a paragraph whose text has gone, so only letters are compared.
      const read = (docx) =>
        wordsOf(
          pandoc(context, docx, `--track-changes=${choice}`, "--to=plain", "--wrap=none").replace(
            /^\s*\(?\w{1,4}[.)](?=\s|$)|\d/gm,
            "",
          ),
        );
      // Pandoc knows no moves, and drops a deleted row even when it rejects, so it is given those in plainer terms.
      const original = rewriteBody(bytes, (xml) =>
        xml
          // It also drops a deletion inside a deletion, so words that were moved away and deleted keep one mark.
          .replace(/<w:moveFrom [^>]*[^/]>(?:(?!<\/w:moveFrom>).)*<\/w:moveFrom>/g, (move) =>
            move.replace(/<\/?w:del\b[^>]*>/g, ""),
          )
          .replace(/<(\/?)w:move(From|To)\b/g, (_, slash, end) => `<${slash}w:${end === "From" ? "del" : "ins"}`)
          .replace(
            /<w:del [^>]*\/>(?=(?:<w:trPrChange.*?<\/w:trPrChange>)?<\/w:trPr>)/g,
            choice === "reject" ? "" : "$&",
          ),
      );
      expect(read(result).match(/.{1,60}/g), `${name} ${choice}`).toEqual(read(original).match(/.{1,60}/g));
    }
  }
  for (const text of libreOfficeTexts(context, results)) expect(text).toMatch(/\S/);
});

test("answering any subset of a real file's changes leaves the others, and every other part, as they were", async (context) => {
  const files = markedUp(context);
  await fc.assert(
    fc.property(fc.constantFrom(...files), fc.array(fc.nat(2), { minLength: 40, maxLength: 40 }), ({ bytes }, dice) => {
      const { changes } = list(bytes);
      const chosen = (die) => changes.filter((_, index) => dice[index % 40] === die);
      const ids = (die) => chosen(die).map(({ id }) => id);
      if (chosen(0).length === changes.length) return;
      const partly = answer(bytes, { accept: ids(1), reject: ids(2) });
      // Answering the rest later comes to the same as answering everything at once.
      for (const choice of ["accept", "reject"]) {
        const rest = list(partly).changes.length > 0 ? answer(partly, { [choice]: ["all"] }) : partly;
        const atOnce = answer(bytes, {
          accept: [...ids(1), ...(choice === "accept" ? ids(0) : [])],
          reject: [...ids(2), ...(choice === "reject" ? ids(0) : [])],
        });
        expect(linesOf(rest)).toEqual(linesOf(atOnce));
      }
      const open = new Set(chosen(0).flatMap(({ markIds }) => markIds));
      expect(
        list(partly)
          .changes.flatMap(({ markIds }) => markIds)
          .filter((id) => !open.has(id)),
      ).toEqual([]);
      const [old, now] = [unzipSync(bytes), unzipSync(partly)];
      const same = Object.keys(old).filter(
        (path) => !/word\/(?:document|header|footer|footnotes|endnotes|comments|styles|numbering)/.test(path),
      );
      expect(same.filter((path) => !Buffer.from(old[path]).equals(now[path]))).toEqual([]);
    }),
    { seed: 14, numRuns: 60, endOnFailure: true },
  );
});
