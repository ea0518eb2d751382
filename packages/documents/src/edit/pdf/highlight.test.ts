import { expect, test } from "vitest";
import { at, column, outputOf, pdfOf, pdfWith } from "../../test-support/pdf-sample.ts";
import { textOf } from "../../test-support/samples.ts";
import { highlightPdf } from "./index.ts";

const options = { name: "Lease.pdf", author: "Zoë", date: new Date("2026-03-02T10:00:00Z") };
const PAGES = [
  ["The rent is fixed. The Tenant shall pay a non-", "refundable deposit within ten"],
  ["days of signing. The rent is fixed."],
].map((lines, index) => ({ content: column(72, 700, lines).join("") + at(280, 30, `Page ${index + 1} of 2`) }));
const codeOf = (file, highlight) => highlightPdf(file, [highlight], options).catch(({ code }) => code);

test("a highlight lies on its words with its comment, and the wording is unchanged", async (context) => {
  const file = pdfOf(...PAGES);
  const { bytes } = await highlightPdf(
    file,
    [{ phrase: "a non-refundable deposit", comment: "Refundable (§ 4)?" }],
    options,
  );
  expect(await textOf(bytes)).toBe(
    (await textOf(file)).replace(
      "[page 2]",
      '[highlighted by Zoë on "a non- refundable deposit": Refundable (§ 4)?]\n$&',
    ),
  );
  outputOf(context, "qpdf", bytes, "--check", "FILE");
  expect(outputOf(context, "pdftotext", bytes, "FILE", "-")).toEqual(outputOf(context, "pdftotext", file, "FILE", "-"));
  // Poppler shows yellow just under the first letter of the second line, and white beside the words.
  const colourAt = (x) => [
    ...outputOf(
      context,
      "pdftoppm",
      bytes,
      "-r",
      "72",
      "-l",
      "1",
      "-x",
      x,
      "-y",
      "105",
      "-W",
      "1",
      "-H",
      "1",
      "FILE",
    ).subarray(-3),
  ];
  expect([colourAt("80"), colourAt("180")]).toEqual([
    [255, 230, 0],
    [255, 255, 255],
  ]);
});

test("a phrase is highlighted across a page's end, without the footer", async () => {
  const { bytes, places } = await highlightPdf(
    pdfOf(...PAGES),
    [{ phrase: "within ten days", comment: "Short." }],
    options,
  );
  expect(places[0].map(({ page }) => page)).toEqual([1, 2]);
  expect((await textOf(bytes)).match(/\[highlighted.*/g)).toEqual([
    '[highlighted by Zoë on "within ten": Short.]',
    '[highlighted by Zoë on "days"]',
  ]);
});

test("a highlight finds its words on a turned page and on a scan", async () => {
  const file = pdfOf(
    { content: at(72, 700, "Rent is due."), entries: "/Rotate 90" },
    { content: "", scan: { words: "The Buyer pays the price." } },
  );
  const { bytes, places } = await highlightPdf(file, [{ phrase: "is due" }, { phrase: "Buyer pays" }], options);
  expect(await textOf(bytes)).toContain('[highlighted by Zoë on "is due"]');
  expect(places[1]).toEqual([{ page: 2, box: [44, 91, 103, 103].map((value) => expect.closeTo(value, -0.7)) }]);
});

test("words that are missing or stand twice are refused, unless a page settles it", async () => {
  const file = pdfOf(...PAGES);
  expect(await codeOf(file, { phrase: "The rent is free" })).toBe("edit_not_found");
  expect(await codeOf(file, { phrase: " " })).toBe("edit_not_found");
  expect(await codeOf(file, { phrase: "The rent is fixed" })).toBe("edit_ambiguous");
  expect((await highlightPdf(file, [{ phrase: "The rent is fixed", page: 2 }], options)).places).toMatchObject([
    [{ page: 2 }],
  ]);
});

test("a signed file, and one that forbids comments, are left alone", async (context) => {
  const signed = pdfWith(({ add }) => ({
    pages: PAGES,
    catalog: `/AcroForm << /Fields [${add("<< /FT /Sig /T (Signature) /V << /Type /Sig /Contents <3082> >> >>")}] >>`,
  }));
  const locked = outputOf(
    context,
    "qpdf",
    pdfOf(...PAGES),
    "--encrypt",
    "",
    "owner",
    "256",
    "--annotate=n",
    "--",
    "FILE",
    "-",
  );
  for (const file of [signed, locked]) expect(await codeOf(file, { phrase: "deposit" })).toBe("edit_refused");
});
