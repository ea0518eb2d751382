import { readdirSync } from "node:fs";
import { wordingsOf } from "@junior-sealed/documents/text";
import type { Quotation } from "@junior-sealed/protocol";
import { expect, test } from "vitest";
import { needTestData } from "../../../../test/support/environment.ts";
import { row, table, tracked, wordFile } from "../../../documents/src/formats/docx/test-support/word-file.ts";
import { docx, LEASE_PDF } from "../test-support/documents.ts";
import { type Files, scratchToolbox } from "../test-support/scratch-toolbox.ts";

const FILES = {
  "MSA.docx": docx(
    "The Supplier grants a non-exclusive licence to the “Services” for 130\u00a0days at a fee of $1,000,000.",
    "The Buyer shall pay within {-thirty}{+sixty} days of the invoice.{#We cannot wait that long}",
    "The Supplier is {+not }liable for delay{~ unless it is wilful}.",
    "The Buyer shall not assign this Agreement, in whole or in part, and may terminate it on [date] by notice.",
    "THE GOODS ARE SOLD AS IS, from the café at 2.5% interest.",
  ),
  "Lease.pdf": LEASE_PDF,
};

function check(reply: string, files: Files = FILES): Promise<Quotation[]> {
  return scratchToolbox(files).toolbox.checkQuotations(reply, Object.keys(files));
}

async function verdicts(quotations: string[]): Promise<Record<string, string>> {
  const results = await check(quotations.map((text) => `It says "${text}"`).join("\n\n"));
  expect(results.map(({ text }) => text)).toEqual(quotations);
  return Object.fromEntries(
    results.map(({ text, source }) => [text, source ? (source.within ?? source.place) : "not found"]),
  );
}

test("a found quotation gives its place in the reply and in the document", async () => {
  const { toolbox } = scratchToolbox(FILES);
  const reply = "Note “assign this Agreement” here.";
  const [quotation] = await toolbox.checkQuotations(reply, ["gone.docx", "../MSA.docx", "MSA.docx"]);
  expect(quotation).toMatchObject({ found: true, start: 6, end: 27, source: { path: "MSA.docx", place: "clause 4" } });
  const { text } = await toolbox.readDocument("MSA.docx");
  expect(text.slice(quotation?.source?.start, quotation?.source?.end)).toBe("assign this Agreement");
  expect(await toolbox.checkQuotations(reply, ["Lease.pdf"])).toEqual([
    { text: "assign this Agreement", start: 6, end: 27, found: false, citation: "none" },
  ]);
});

test("a faithful quotation is found, however it is set", async () => {
  const expected = {
    "the Supplier grants a non‑exclusive licence to the 'Services' for 130 days,": "clause 1",
    "pay within **sixty** days of _the invoice_": "clause 2",
    "[t]he Buyer shall not assign … and may terminate it": "clause 4",
    "...shall not assign [the contract], in whole [...] by notice.": "clause 4",
    "may terminat[e] it on [date] by notice": "clause 4",
    "[Acme] shall not assign this Agreement [emphasis added]": "clause 4",
    "for [130] days at": "clause 1",
    "the goods are sold as is": "clause 5",
    ["from the café at 2.5%".normalize("NFD")]: "clause 5",
    "keep the Premises in good repair and pay a non-refundable deposit": "page 1",
    "deposit within ten days of the Start Date": "page 1",
  };
  expect(await verdicts(Object.keys(expected))).toEqual(expected);
});

test("a changed number or word is never found", async () => {
  const changed = [
    "for 30 days at",
    "30 days at a fee",
    "a fee of $1,000",
    "at a fee of $1.000.000",
    "000 at 2.5% interest",
    "the café at 25% interest",
    "from the café at 2",
    "5% interest",
    "exclusive licence to the",
    "grants a nonexclusive licence",
    "licence to the 'services' for",
    "for [60] days at",
    "for [several] days at",
    "for 130 [months] at",
    "The Buyer shall assign this",
    "The Buyer shall … assign this",
    "The Buyer shall [promptly] assign this",
    "The Buyer [may] not assign",
    "and may [not] terminate it",
    "may terminate it … shall not assign",
    "within thirty sixty days",
    "within thirtysixty days",
    "Buyer shall not assig",
    "deleted by Seller",
  ];
  expect(await verdicts(changed)).toEqual(Object.fromEntries(changed.map((text) => [text, "not found"])));
});

/** Checks a quotation of `sentence` that has an ellipsis for the words in braces. */
async function isFoundWithout(sentence) {
  const quotation = sentence.replace(/\s*\{.*\}\s*/, " … ");
  const [result] = await check(`It says "${quotation}"`, { "Terms.txt": sentence.replace(/[{}]/g, "") });
  expect(result.text).toBe(quotation);
  return result.found;
}

test.for([
  "The Supplier shall {in no circumstances whatsoever} be liable for indirect loss",
  "The Supplier {and its officers shall under no circumstances} be liable for indirect loss",
  "The Supplier {and its Affiliates shall not at any time or in any way} be liable for indirect loss",
  "The Supplier {and its Affiliates shall, subject to clause 5.2, not in any way} be liable for indirect loss",
  "The Supplier shall{, for the whole of the Term, not directly or indirectly} compete with the Buyer",
  "The Supplier agrees {that for the whole of the Term it will never} compete with the Buyer",
  "The Supplier undertakes {for the whole of the Term not to} compete with the Buyer",
  "The Supplier has {to the fullest extent permitted by law no} liability for indirect loss",
  "The Supplier {is paid monthly. The Supplier may not without consent} assign this Agreement",
])("an ellipsis may not reverse the sense: %s", async (sentence) => {
  expect(await isFoundWithout(sentence)).toBe(false);
});

test.for([
  "The Supplier shall{, whether or not it is insured,} indemnify the Buyer",
  "The Supplier shall{, no later than the last day of each month,} send a report",
  "The Supplier shall pay all costs {(including but not limited to legal fees)} of the claim",
  "The Buyer may assign with consent{, which shall not be unreasonably withheld,} to any Affiliate",
  "The Buyer may terminate{, if the Supplier does not remedy the breach,} by written notice",
  "The fee is fixed. {The Supplier shall not raise it. In addition,} tax is payable by the Buyer",
])("an ellipsis may leave out a negation that governs other words: %s", async (sentence) => {
  expect(await isFoundWithout(sentence)).toBe(true);
});

test("struck, superseded, hidden and comment text is flagged", async () => {
  const expected = {
    "pay within thirty days": "deleted",
    "The Supplier is liable for delay": "deleted",
    "The Supplier is not liable for delay": "clause 3",
    "for delay unless it is wilful": "hidden",
    "We cannot wait that long": "comment",
    "within [deleted by Seller: thirty]": "deleted",
  };
  expect(await verdicts(Object.keys(expected))).toEqual(expected);
});

test.for([
  ['It says "time is of the essence".', "NDA.docx clause 1"],
  ['NDA.docx is short. Clause 3 of Mutual NDA.docx says "time is of the essence".', "Mutual NDA.docx clause 3"],
  ['Unlike NDA.docx, "time is of the essence" (Mutual NDA.docx, § 3).', "Mutual NDA.docx clause 3"],
  ['## Mutual NDA\nIt says "time is of the essence".\n\n## NDA\nShort.', "Mutual NDA.docx clause 1"],
  ["NDA.docx differs.\n\n> time is of the essence\n> — Mutual NDA.docx", "Mutual NDA.docx clause 1"],
  ['Draft.docx says "time is of the essence".', "Draft.docx clause 1 deleted"],
] as const)("%j is traced to %s", async ([reply, expected]) => {
  const essence = "Time is of the essence.";
  const [{ source } = {}] = await check(reply, {
    "Draft.docx": docx(`Timing. {-${essence}}`),
    "NDA.docx": docx(essence),
    "Mutual NDA.docx": docx(essence, "Other terms.", essence),
  });
  expect([source?.path, source?.place, source?.within].join(" ").trim()).toBe(expected);
});

const CAP = "liability is capped at the fees paid";
const MATTER = {
  "MSA v2.docx": docx("Definitions.", "Payment is due monthly.", "Our liability is unlimited for fraud."),
  "MSA v1.docx": docx("Definitions.", `Our ${CAP}.`),
  "Acme playbook.txt": "We never accept a most favoured customer clause.",
  "Lease.pdf": LEASE_PDF,
  "Terms.txt": "1. Scope. This is short.\n2. Fees.\n2.1 Fees are due (a) on signing and (b) on each anniversary date.",
};
const NEVER = "never accept a most favoured customer";

test.for([
  [`MSA v1.docx says "${CAP}".`, "right"],
  [`"${CAP}" (MSA v1.docx, clause 2)`, "right"],
  [`Clause 2 of MSA v1 says "${CAP}".`, "right"],
  [`MSA v1.docx, unlike MSA v2.docx, says "${CAP}".`, "right"],
  [`Subject to clause 9, MSA v1.docx says "${CAP}".`, "right"],
  [`Sections 1 to 3 of MSA v1.docx say "${CAP}".`, "right"],
  [`| Term | MSA v2.docx | MSA v1.docx |\n|-|-|-|\n| Cap | None (clause 3) | "${CAP}" |`, "right"],
  [`| File | Clause | Words |\n|-|-|-|\n| MSA v1.docx | Clause 2 | "${CAP}" |`, "right"],
  ['Lease.pdf, page 1: "keep the Premises in good repair"', "right"],
  ['"on each anniversary date" (Terms.txt, Section 2.1(b))', "right"],
  [`Clause 3 of MSA v2.docx is fine under the playbook, which says we "${NEVER}".`, "none"],
  [`It says "${CAP}".`, "none"],
  [`I saved Memo.docx. The draft says "${CAP}".`, "none"],
  [`MSA v2.docx says "${CAP}".`, "wrong"],
  [`"${CAP}" (MSA v2.docx, clause 2)`, "wrong"],
  [`"${CAP}" (MSA v1.docx, clause 1)`, "wrong"],
  [`"${CAP}" (MSA v1.docx, clause 2.1)`, "wrong"],
  [`"${CAP}" (MSA v1.docx, clause 22)`, "wrong"],
  [`"${CAP}" (MSA v3.docx)`, "wrong"],
  [`Under Section 7, "${CAP}".`, "wrong"],
  [`Clause 3 of MSA v2.docx provides:\n\n> ${CAP}`, "wrong"],
  [`## MSA v2\n\n- **Cap.** It says "${CAP}".`, "wrong"],
  [`I checked MSA v2.docx. It says "${NEVER}".`, "wrong"],
  [`| File | Words |\n|-|-|\n| MSA v2.docx | "${CAP}" |`, "wrong"],
  [`| Term | MSA v2.docx | MSA v1.docx |\n|-|-|-|\n| Cap | "${CAP}" | None |`, "wrong"],
  ['"Rent is due monthly" (Lease.pdf, p. 1)', "wrong"],
  ['"on each anniversary date" (Terms.txt, Section 1)', "wrong"],
])("%j is cited: %s", async ([reply, citation]) => {
  expect(await check(reply, MATTER)).toMatchObject([{ found: true, citation }]);
});

test("a wrongly cited quotation says what was cited and where the words really are", async () => {
  expect(await check(`"${CAP}" (MSA v2.docx, clause 3)`, MATTER)).toMatchObject([
    { cited: "MSA v2.docx, clause 3", source: { path: "MSA v1.docx", place: "clause 2" } },
  ]);
});

test("a quotation runs across the quoted lines of an email, with or without their signs", async () => {
  const mail =
    "From: a@example.com\nTo: b@example.com\nSubject: Fee\n\nAgreed.\n\n> We will waive the fee\n>> for the first year.\n";
  const reply = [
    '"We will waive the fee for the first year"',
    '"waive the fee >> for the first"',
    '"waive the fee for the second year"',
  ];
  expect((await check(reply.join("\n\n"), { "a.eml": mail })).map(({ found }) => found)).toEqual([true, true, false]);
});

test("a row is judged with its columns, and a deleted row as deleted", async () => {
  const rows = [row(["Hosting fee", "", "9,000"]), row(["Exit fee", "Year two", "5,000"], tracked("del", "Seller"))];
  const reply = [
    "Hosting fee | | 9,000",
    "Hosting fee | 9,000",
    "Exit fee | Year two | 5,000",
    "Exit fee Year two 5,000",
  ];
  const checked = await check(reply.map((words) => `> ${words}`).join("\n\n"), { "a.docx": wordFile(table(...rows)) });
  expect(checked.map(({ source }) => source && (source.within ?? "live"))).toEqual([
    "live",
    undefined,
    "deleted",
    "deleted",
  ]);
});

test("a file's name in quotation marks is no quotation", async () => {
  expect(await check('See "Office Lease 2024.txt".', { "Leases/Office Lease 2024.txt": "rent" })).toEqual([]);
});

test("in real contracts, passages are found as they stand and not with one word changed", async (context) => {
  const root = needTestData(context, "corpus/contracts");
  const { toolbox } = scratchToolbox({}, { root });
  for (const path of readdirSync(root)) {
    const words = wordingsOf(await toolbox.readDocument(path))[0]?.text.split(/\s+/) ?? [];
    for (let at = 0; at + 20 < words.length; at += Math.ceil(words.length / 25)) {
      const passage = words.slice(at, at + 20);
      const altered = passage.with(10, "elephant").map((word) => word.replace(/[[\]]/g, ""));
      const reply = `> So: "${passage.join(" ")}"\n\n> So: "${altered.join(" ")}"`;
      const found = (await toolbox.checkQuotations(reply, [path])).map((quotation) => quotation.found);
      expect(found, reply).toEqual([true, false]);
    }
  }
});
