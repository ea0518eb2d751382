import * as fc from "fast-check";
import { expect, test } from "vitest";
import { finishDocument } from "../build/finish.ts";
import { paragraph, row, run, table, tracked, wordFile } from "../formats/docx/test-support/word-file.ts";
import { readText } from "../formats/plain/read-text.ts";
import type { Block, Document } from "../model/document.ts";
import { paragraphOf } from "../model/query.ts";
import { draftOf, wordDraft } from "../write/test-support/drafts.ts";
import { compareDrafts } from "./compare-drafts.ts";
import { describeComparison, describePieces, describePlace } from "./describe.ts";

const PAY = "The Buyer shall pay each invoice within 30 days.";
const CAP = "Liability is capped at 1,000,000 pounds in each year.";
const LAW = "English law governs this agreement.";
const END = "Either party may terminate on written notice.";

const clauses = async (...texts: string[]): Promise<Document> =>
  (await wordDraft(texts.map((text) => `1. ${text}`).join("\n"))).document;
const plain = (text: string): Document => readText(text);

/** A line that starts with ~ is a running header or footer. */
function pdf(...pages: string[]): Document {
  const lineOf = (line: string): Block =>
    line.startsWith("~") ? paragraphOf(line.slice(1), { role: "layout" }) : paragraphOf(line);
  const body = pages.map(
    (page, index): Block => ({ kind: "page", number: index + 1, blocks: page.split("\n").map(lineOf) }),
  );
  return finishDocument({ format: "pdf", body, margins: [], threads: [] });
}

const word = async (...blocks: string[]): Promise<Document> => (await draftOf(wordFile(blocks.join("")))).document;
const described = (original: Document, revised: Document): string =>
  describeComparison(compareDrafts(original, revised), "ours", "theirs");

function differences(original: Document, revised: Document): string[] {
  return compareDrafts(original, revised).differences.map(
    (one) => `${describePlace(one)}: ${describePieces(one.pieces)}`,
  );
}

test("a change is shown by clause and by word", async () => {
  expect(differences(await clauses(PAY, CAP), await clauses(PAY, CAP.replace("1,000,000", "1,500,000")))).toEqual([
    "clause 2 (changed): 2. Liability is capped at [-1,000,000-]{+1,500,000+} pounds in each year.",
  ]);
});

test("a new clause is one difference, however many numbers it shifts", async () => {
  const [original, revised] = [await clauses(PAY, CAP, LAW), await clauses(END, PAY, CAP, LAW)];
  expect(differences(original, revised)).toEqual([`clause 1 (added): {+1. ${END}+}`]);
  expect(describeComparison(compareDrafts(original, revised), "a", "b")).toMatch(
    /Renumbered.*: 1\. → 2\.; 2\. → 3\.; 3\. → 4\.$/,
  );
  expect(differences(revised, original)).toEqual([`clause 1 of the original (deleted): [-1. ${END}-]`]);
});

test("a moved clause is one difference, and a word changed on the way is shown", async () => {
  const original = await clauses(PAY, CAP, LAW, END);
  expect(differences(original, await clauses(CAP, LAW, END, PAY))).toEqual([
    `clause 4 (moved from clause 1): [-1-]{+4+}. ${PAY}`,
  ]);
  expect(differences(original, await clauses(CAP, LAW, END, PAY.replace("30", "90")))).toEqual([
    "clause 4 (moved from clause 1 and changed): [-1-]{+4+}. The Buyer shall pay each invoice within [-30-]{+90+} days.",
  ]);
});

test("an edit slipped in among tracked changes is called out", async () => {
  const revised = await clauses(PAY.replace("30", "«-30»«+45»"), CAP.replace("each year", "total"), `«-${LAW}»`);
  expect(compareDrafts(await clauses(PAY, CAP, LAW, END), revised).differences.map(describePlace)).toEqual([
    "clause 1 (changed)",
    "clause 2 (changed, NOT TRACKED)",
    "clause 3 of the original (deleted)",
    "clause 4 of the original (deleted, NOT TRACKED)",
  ]);
});

test("only live wording counts, but a difference in hidden text is mentioned", async () => {
  const revised = await clauses("The Buyer «-must»«+shall» pay each in«+voice» within 30 days.«?unless disputed»");
  expect(compareDrafts(await clauses(PAY), revised)).toEqual({
    differences: [],
    renumbered: [],
    hiddenDiffers: true,
    unread: { original: [], revised: [] },
    hasAttachments: false,
    tracking: "used",
  });
});

test("a paragraph that was split shows as that, not as a rewrite", async () => {
  const [original, revised] = await Promise.all([wordDraft(`${PAY} ${CAP}`), wordDraft(`${PAY}\n\n${CAP}`)]);
  expect(differences(original.document, revised.document)).toEqual([`line 1 (changed): ${PAY} {+¶ +}${CAP}`]);
});

test("a figure at the start of a line is not taken for a clause number", () => {
  expect(differences(plain("1.5 million shares\nx\n30 Days"), plain("2.5 million shares\nx\n60 Days"))).toEqual([
    "line 1 (changed): [-1.5-]{+2.5+} million shares",
    "line 3 (changed): [-30-]{+60+} Days",
  ]);
});

test("a PDF's line ends and kind of quotes are not differences", async () => {
  const printed = pdf("1. The Buyer’s fee is\ndue within", "60 days. 2. English law\ngoverns this agreement.");
  expect(differences(await clauses("The Buyer's fee is due within 30 days.", LAW), printed)).toEqual([
    "page 1 (changed): 1. The Buyer's fee is due within [-30-]{+60+} days.",
  ]);
});

test("headers and page numbers do not count when pages break elsewhere, but an amount beside them does", () => {
  const paged = (...bodies: string[]): Document =>
    pdf(...bodies.map((body, index) => `~Confidential\n${body}\n~${index + 1}`));
  const original = paged("The fee\nis\n500", "pounds a\nyear.", LAW);
  expect(differences(original, paged("The fee", "is 500 pounds a year.", LAW))).toEqual([]);
  expect(differences(original, paged("The fee\nis\n900", "pounds a\nyear.", LAW))).toEqual([
    "page 1 (changed): The fee is [-500-]{+900+} pounds a year.",
  ]);
});

test("no added or removed word goes unreported", async () => {
  const line = fc
    .array(fc.constantFrom("fee", "rent", "not", "term", "law"), { minLength: 1, maxLength: 6 })
    .map((words) => words.join(" "));
  const draft = fc.array(line, { maxLength: 8 }).map((lines) => lines.join("\n"));
  const wordsIn = (...texts: string[]): string[] => (texts.join(" ").match(/\w+/g) ?? []).sort();
  await fc.assert(
    fc.property(draft, draft, (before, after) => {
      const pieces = compareDrafts(plain(before), plain(after)).differences.flatMap((one) => one.pieces);
      const of = (kind: string): string[] => pieces.filter((piece) => piece.kind === kind).map((piece) => piece.text);
      expect(wordsIn(before, ...of("inserted"))).toEqual(wordsIn(after, ...of("deleted")));
    }),
    { seed: 4, numRuns: 1000 },
  );
});

test("only the untracked words of a clause are flagged", async () => {
  const revised = await clauses(PAY.replace("30", "«-30»«+45»").replace("each", "no"));
  expect(described(await clauses(PAY), revised)).toContain(`clause 1 (changed, partly NOT TRACKED)
1. The Buyer shall pay [-each-]{+no+} invoice within [-30-]{+45+} days.
NOT TRACKED: [-each-]{+no+}`);
});

test("a tracked change that strikes other words than the original had is flagged", async () => {
  const [difference] = compareDrafts(await clauses(PAY), await clauses(PAY.replace("30", "«-60»«+45»"))).differences;
  expect(difference?.pieces.filter(({ untracked }) => untracked)).toEqual([
    { kind: "deleted", text: "30", untracked: true },
  ]);
});

const term = (words: string): string => paragraph(run("The term is ") + words + run(" months from signing."));
const OUR_TERM = term(tracked("del", "Us", "twelve") + tracked("ins", "Us", "six"));
const THEIR_LAW = paragraph(tracked("del", "Them", "English") + tracked("ins", "Them", "Irish") + run(" law governs."));
const OUR_LAW = paragraph("English law governs.");

test("our tracked change that comes back removed with no mark is flagged, whether or not they track others", async () => {
  for (const law of [OUR_LAW, THEIR_LAW]) {
    const text = described(await word(OUR_TERM, OUR_LAW), await word(term(run("twelve")), law));
    expect(text).toContain(`(changed, NOT TRACKED)
The term is [-six-]{+twelve+} months from signing.
This takes back a tracked change by Us, and no mark shows it.`);
    expect(text.includes("theirs has changes and tracks none")).toBe(law === OUR_LAW);
  }
});

test("a paragraph that we inserted or deleted and that comes back as it was is flagged", async () => {
  const whole = (kind: "ins" | "del"): string =>
    paragraph(tracked(kind, "Us", CAP), `<w:rPr>${tracked(kind, "Us")}</w:rPr>`);
  const undone = async (ours: string, theirs: string): Promise<unknown> =>
    compareDrafts(await word(ours, paragraph(END), OUR_LAW), await word(theirs, paragraph(END), THEIR_LAW))
      .differences[0];
  expect(await undone(whole("ins"), "")).toMatchObject({ kind: "deleted", untracked: true, undoes: ["Us"] });
  expect(await undone(whole("del"), paragraph(CAP))).toMatchObject({ kind: "added", untracked: true, undoes: ["Us"] });
});

test("our change is not flagged when they keep it, accept it or answer it with their own", async () => {
  const answered = tracked("ins", "Us", tracked("del", "Them", "six")) + tracked("ins", "Them", "nine");
  for (const theirs of [OUR_TERM, term(run("six")), term(tracked("del", "Us", "twelve") + answered)]) {
    expect(described(await word(OUR_TERM, OUR_LAW), await word(theirs, THEIR_LAW))).not.toMatch(
      /NOT TRACKED|takes back/,
    );
  }
});

test("a draft that carries only our marks tracks none of its own changes", async () => {
  const text = described(await word(OUR_TERM, OUR_LAW), await word(OUR_TERM, paragraph("Irish law governs.")));
  expect(text).toContain("theirs has changes and tracks none of them");
});

test("a tracked split, join or rewrite is not flagged", async () => {
  const end = (kind: "ins" | "del"): string => `<w:rPr>${tracked(kind, "Them")}</w:rPr>`;
  const pairs = [
    [paragraph(`${PAY} ${CAP}`), paragraph(`${PAY} `, end("ins")) + paragraph(CAP)],
    [paragraph(`${PAY} `) + paragraph(CAP), paragraph(`${PAY} `, end("del")) + paragraph(CAP)],
    [
      paragraph(PAY) + paragraph(LAW),
      paragraph(tracked("del", "Them", PAY) + tracked("ins", "Them", END)) +
        paragraph(tracked("del", "Them", LAW), end("del")),
    ],
  ];
  for (const [ours = "", theirs = ""] of pairs) {
    const { differences } = compareDrafts(await word(ours), await word(theirs));
    expect(differences.length).toBeGreaterThan(0);
    expect(differences.filter(({ untracked }) => untracked)).toEqual([]);
  }
});

test("a move is flagged only when it is not tracked, whichever of two clauses carries the marks", async () => {
  const original = await wordDraft(`${PAY}\n\n${CAP}\n\n${LAW}`);
  const flags = async (...paragraphs: string[]): Promise<boolean[]> =>
    compareDrafts(original.document, (await wordDraft(paragraphs.join("\n\n"))).document).differences.map(
      ({ untracked }) => untracked,
    );
  expect(await flags(`«-${PAY}»`, CAP, `«+${PAY}»`, LAW)).toEqual([false]);
  expect(await flags(`«+${CAP}»`, PAY, `«-${CAP}»`, LAW)).toEqual([false]);
  expect(await flags(CAP, PAY, `${LAW}«+ Always.»`)).toEqual([true, false]);
});

test("a figure that moves to another column is a difference", async () => {
  const fees = (...cells: string[]): Promise<Document> => word(table(row(["Item", "Buyer", "Seller"]), row(cells)));
  expect(differences(await fees("Repairs", "900", ""), await fees("Repairs", "", "900"))).toEqual([
    "line 2 (changed): Repairs | {+| +}900",
  ]);
});

test("a contract's own brackets are its words", () => {
  const [difference] = compareDrafts(plain("Pay [-] in 30 days [-]"), plain("Pay [-] in 60 days [-]")).differences;
  expect(difference?.pieces.map(({ text }) => text)).toEqual(["Pay [-] in ", "30", "60", " days [-]"]);
});

test("a short line that a tracked move only passes is not flagged, nor is the twin of a tracked insertion", async () => {
  const [short, ...long] = ["Notices:", PAY, CAP, LAW];
  const whole = (kind: "ins" | "del", text: string): string =>
    paragraph(tracked(kind, "Seller", text), `<w:rPr>${tracked(kind, "Seller")}</w:rPr>`);
  const flags = async (original: string[], ...revised: string[]): Promise<boolean[]> =>
    compareDrafts(await word(...original.map((text) => paragraph(text))), await word(...revised)).differences.map(
      ({ untracked }) => untracked,
    );
  const [inserted, deleted] = [long.map((text) => whole("ins", text)), long.map((text) => whole("del", text))];
  expect(await flags([short, ...long], ...inserted, paragraph(short), ...deleted)).toEqual([false, false, false]);
  expect(await flags([PAY, LAW], whole("ins", PAY), whole("ins", CAP), paragraph(PAY), paragraph(LAW))).toEqual([
    false,
    false,
  ]);
});

test("a clause that is removed with no mark is flagged, although another clause has the same words", async () => {
  const original = await word(...[CAP, PAY, CAP, LAW].map((text) => paragraph(text)));
  const revised = await word(
    ...[CAP, PAY, LAW].map((text) => paragraph(text)),
    paragraph(tracked("ins", "Seller", END)),
  );
  expect(differences(original, revised)).toEqual([
    `line 3 of the original (deleted, NOT TRACKED): [-${CAP}-]`,
    `line 4 (added): {+${END}+}`,
  ]);
});

test("a comparison says which parts of a draft were not read, and so were not compared", () => {
  const partial = pdf(PAY);
  partial.body.push(
    { kind: "page", number: 2, state: "damaged", blocks: [] },
    { kind: "attachment", name: "Fees.xlsx" },
  );
  const whole = pdf(PAY);
  whole.body.push({ kind: "attachment", name: "Fees.xlsx" });
  expect(described(whole, partial).split("\n")).toEqual([
    "No differences in wording between ours and theirs.",
    "Tracked changes count as accepted. Formatting, pictures and comments are not compared.",
    "Parts of theirs could not be read, so differences in them may be missing or wrong: page 2, damaged, not read.",
    "Attached files are compared only by their names. Compare each pair by its own path.",
  ]);
});
