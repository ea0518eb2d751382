import { deflateSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { savedByLibreOffice } from "../../../../../test/support/libre-office.ts";
import { Container, extractDocument, readDocument } from "../../index.ts";
import { flatOdt } from "../../test-support/office-samples.ts";
import { at, column, pdfOf, pdfWith } from "../../test-support/pdf-sample.ts";
import { extract, placeOf, refusalOf, spansOf, textOf } from "../../test-support/samples.ts";

const LEFT = [
  "The Seller shall deliver the",
  "goods within thirty days of",
  "the order, and shall bear",
  "the risk until they arrive.",
];
const RIGHT = [
  "The Buyer shall pay the price",
  "within sixty days of the date",
  "of the invoice, without any",
  "set-off or other deduction.",
];

async function linesOf(operators: string[]): Promise<string[]> {
  return (await textOf(pdfOf({ content: operators.join("") }))).trimEnd().split("\n").slice(1);
}

describe("reading order", () => {
  const [left, right] = [column(72, 700, LEFT), column(320, 700, RIGHT)];
  const [title, foot] = [at(250, 740, "Terms of Sale and Delivery"), at(72, 60, "Draft")];
  const across = left.flatMap((line, index) => [line, right[index] ?? ""]);

  test.for([
    ["down each column", [title, ...left, ...right, foot]],
    ["right column first", [foot, ...right, ...left, title]],
    ["across the page", [title, foot, ...across]],
    ["from the bottom up", [title, ...across, foot].reverse()],
  ] as const)("columns read downwards when they are drawn %s", async ([, operators]) => {
    expect(await linesOf([...operators])).toEqual(["Terms of Sale and Delivery", ...LEFT, ...RIGHT, "Draft"]);
  });

  test("three columns read from left to right", async () => {
    const rows = LEFT.flatMap((line, row) => [400, 230, 60].map((x) => at(x, 700 - 12 * row, `${line} ${x}`)));
    expect(await linesOf(rows)).toEqual([60, 230, 400].flatMap((x) => LEFT.map((line) => `${line} ${x}`)));
  });

  test("a table reads row by row, and each cell stays whole", async () => {
    const first = [...column(72, 700, LEFT), ...column(320, 700, RIGHT)];
    const second = [at(72, 634, "Governing law"), ...column(320, 640, ["The laws of England", "and Wales apply."])];
    const lines = [...LEFT, ...RIGHT, "Governing law", "The laws of England", "and Wales apply."];
    expect(await linesOf([...first, ...second])).toEqual(lines);
  });

  test("numbers and filled blanks that are drawn apart stay on their lines", async () => {
    const numbers = column(72, 700, ["1.1", "1.2"]);
    const clauses = [at(110, 700, "Fees are due to"), at(260, 700, "monthly."), at(110, 688, "Tax is extra.")];
    const lines = await linesOf([...numbers, at(72, 60, "Draft"), ...clauses, at(190, 700, "Acme")]);
    expect(lines).toEqual(["1.1 Fees are due to Acme monthly.", "1.2 Tax is extra.", "Draft"]);
  });

  test("a watermark cuts through no sentence", async () => {
    const watermark = "BT /F 40 Tf 0.7 0.7 -0.7 0.7 90 680 Tm (DRAFT) Tj ET\n";
    expect(await linesOf([...left.slice(0, 2), watermark, ...left.slice(2)])).toEqual([...LEFT, "DRAFT"]);
  });
});

test("broken words are made whole, and true hyphens stay", async () => {
  const printed = [
    "An indemni-",
    "fication and a non-",
    "exclusive right, pre-",
    "and post-closing, for 2025-",
    "2026 only.",
  ];
  const lines = [
    "An indemnification",
    "and a non-exclusive",
    "right, pre-",
    "and post-closing, for 2025-2026",
    "only.",
  ];
  expect(await linesOf(column(72, 700, printed))).toEqual(lines);
});

test("ligatures and zero-width characters do not hide a word, and a note's number joins no amount", async () => {
  const raised = "BT /F 10 Tf 72 688 Td ($100) Tj /F 6 Tf 4 Ts (2) Tj ET";
  expect(await linesOf([at(72, 700, "Con\x01den\x02tial"), raised])).toEqual(["Confidential", "$100²"]);
});

test("raised text that is drawn after the rest of its line is read where it stands", async () => {
  const draw = (size, x, y, text) => `BT /F ${size} Tf ${x} ${y} Td (${text}) Tj ET\n`;
  const lines = [
    "BT /F 10 Tf 72 700 Td [(Pay on the 1) -400 (, or for 50 m) -300 (, whichever is later.)] TJ ET\n",
    draw(10, 72, 688, "Interest runs from that day."),
    draw(5, 128.1, 703, "st"),
    draw(5, 186.1, 703, "2"),
  ];
  expect(await linesOf(lines)).toEqual([
    "Pay on the 1st, or for 50 m², whichever is later.",
    "Interest runs from that day.",
  ]);
});

test("pages are marked and cited, with their comments and form values", async () => {
  const annotations = [
    "<< /Subtype /Widget /FT /Tx /T (Buyer) /V (Acme Ltd) /Rect [130 696 220 710] >>",
    "<< /Subtype /Text /T (Counsel) /Contents (Too long.) /Rect [0 0 9 9] >>",
    "<< /Subtype /StrikeOut /T (Counsel) /Rect [70 684 140 698] /QuadPoints [70 698 140 698 70 684 140 684] >>",
  ];
  const content = column(72, 700, ["Sold to", "Ninety days"]).join("");
  const document = await extract(pdfOf({ content: "" }, { content, annotations }));
  expect(document.text).toBe(`[page 1, blank]
[page 2]
Sold to [form field Buyer: Acme Ltd]
Ninety days
[comment by Counsel: Too long.]
[struck out by Counsel on "Ninety days"]
`);
  expect(placeOf(document, "Acme")).toBe("page 2");
  expect(spansOf(document, "comment")).toEqual([["Counsel", "Too long."]]);
});

test("a stamped scan and a sideways one are read by OCR, labelled, with progress", async () => {
  const words = "The Seller delivers the goods.\nThe Buyer pays the price.";
  const pages = [
    { content: at(20, 20, "EXHIBIT 000123"), scan: { words } },
    { content: at(72, 700, "Typed page") },
    { content: "", scan: { words, sideways: true } },
  ];
  const progress: string[] = [];
  const { text } = await extractDocument(pdfOf(...pages), {
    name: "Scan",
    onProgress: ({ done, total }) => progress.push(`${done} of ${total}`),
  });
  expect(text).toBe(
    `[page 1, read by OCR]\n${words}\nEXHIBIT 000123\n[page 2]\nTyped page\n[page 3, read by OCR]\n${words}\n`,
  );
  expect(progress).toEqual(["0 of 2", "1 of 2"]);
});

test("a page that does not unpack whole is never passed off as complete", async () => {
  const content = deflateSync(column(72, 700, LEFT).join(""));
  content.fill(0xff, content.length - 20);
  const text = await textOf(pdfOf({ content: at(72, 700, "Sound page") }, { content }));
  expect(text).toMatch(/^\[part of this PDF is damaged.*\n\[page 1\]\nSound page\n/);
});

test("a PDF with only an owner password opens", async (context) => {
  const settings = {
    RestrictPermissions: { type: "boolean", value: "true" },
    PermissionPassword: { type: "string", value: "owner" },
  };
  const format = `pdf:writer_pdf_Export:${JSON.stringify(settings)}`;
  const [file = ""] = savedByLibreOffice(context, "terms.fodt", flatOdt("<text:p>No copying.</text:p>"), [format]);
  expect(file.includes("/Encrypt")).toBe(true);
  expect(await textOf(file)).toBe("[page 1]\nNo copying.\n");
});

test("printed lines become paragraphs with their clause, look and place on the page", async () => {
  const content = [
    "BT /B 16 Tf 72 740 Td (Lease) Tj ET\n",
    at(72, 700, "1.1") + at(110, 700, "The Tenant shall pay the rent that is due under clause"),
    at(110, 688, "4.2 Without any deduction, within thirty"),
    at(72, 676, "1.2") + at(110, 676, "Tax", "B") + at(130, 676, "is extra."),
  ];
  const { body } = await readDocument(pdfOf({ content: content.join("") }), { name: "Lease" });
  expect(body[0].blocks).toMatchObject([
    { headingLevel: 0, runs: [{ text: "Lease", bold: true }] },
    {
      clause: "clause 1.1",
      runs: [{ text: expect.stringMatching(/^1\.1 The .*clause\n$/) }, { text: expect.stringMatching(/^4\.2/) }],
    },
    {
      clause: "clause 1.2",
      place: "page 1",
      runs: [{ text: "1.2 " }, { text: "Tax ", bold: true }, { text: "is extra." }],
    },
  ]);
  const box = [110, 107, 127, 118].map((value) => expect.closeTo(value, -0.7));
  expect(body[0].blocks[2].runs[1].source).toEqual({ page: 1, box });
});

test("a hanging number starts a clause whatever follows it, and is no column of a table", async () => {
  const rows = [
    ["3", "Payment"],
    ["3.1", "The Buyer shall:"],
    ["3.1.1", "pay on time;"],
    ["3.1.2", "bear the tax."],
  ];
  const content = rows.map(
    ([number, words], index) => at(72, 700 - 12 * index, number) + at(120, 700 - 12 * index, words),
  );
  const { body } = await readDocument(
    pdfOf({ content: content.join("") + at(72, 620, "2.5 million shares are issued.") }),
    { name: "Sale" },
  );
  expect(body[0].blocks.map(({ clause }) => clause)).toEqual(
    ["3", "3.1", "3.1.1", "3.1.2", "3.1.2"].map((number) => `clause ${number}`),
  );
});

test("the files of a portfolio, and those pinned to a page, are listed and can be opened", async () => {
  const file = pdfWith(({ stream }) => {
    const holding = (name, words) =>
      `<< /Type /Filespec /F (${name}) /EF << /F ${stream("/Type /EmbeddedFile", words)} >> >>`;
    const pin = `<< /Subtype /FileAttachment /Rect [0 0 9 9] /FS ${holding("Note.txt", "Pinned words")} >>`;
    return {
      pages: [{ content: at(72, 700, "Cover"), annotations: [pin] }],
      catalog: `/Names << /EmbeddedFiles << /Names [(a) ${holding("Escrow.txt", "Escrow words")}] >> >>`,
    };
  });
  expect(await textOf(file)).toMatch(/^\[page 1\]\nCover\n\[attach.*Note\.txt.*\n\[attach.*Escrow\.txt.*\n$/);
  const open = async (path) => Buffer.from(await new Container(file, "Portfolio").file(path)).toString();
  expect([await open("Escrow.txt"), await open("Note.txt")]).toEqual(["Escrow words", "Pinned words"]);
});

test("replies, choices and ticked fields are shown", async () => {
  const file = pdfWith(({ add }) => {
    const note = add("<< /Type /Annot /Subtype /Text /T (Ann) /Contents (Why?) /Rect [0 0 9 9] >>");
    const others = [
      `<< /Subtype /Text /T (Bo) /RC (<p>Cost &amp; risk.</p>) /IRT ${note} /Rect [0 0 9 9] >>`,
      "<< /Subtype /Widget /FT /Ch /Ff 131072 /T (Law) /V (en) /Opt [[(en) (England)]] /Rect [72 696 150 710] >>",
      "<< /Subtype /Widget /FT /Btn /T (Renew) /V /Yes /AS /Yes /AP << /N << /Yes << >> >> >> /Rect [72 660 82 670] >>",
    ];
    return { pages: [{ content: "", annotations: [note, ...others] }] };
  });
  expect(await textOf(file)).toBe(
    "[page 1]\n[form field Law: England]\n[form field Renew: ☒]\n[comment by Ann: Why?]\n[reply by Bo: Cost & risk.]\n",
  );
});

test("a page whose font does not say which characters it draws is read by OCR", async () => {
  const file = pdfWith(({ add, stream }) => {
    const map = stream(
      "",
      "1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <21> <7e> <e021> endbfrange",
    );
    const font = add(`<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode ${map} >>`);
    const entries = `/CropBox [60 670 260 730] /Resources << /Font << /F ${font} >> >>`;
    return { pages: [{ content: at(72, 700, "The Seller delivers the goods."), entries }] };
  });
  expect(await textOf(file)).toBe("[page 1, read by OCR]\nThe Seller delivers the goods.\n");
});

test("a dynamic XFA form is refused", async () => {
  const file = pdfWith(({ stream }) => ({
    pages: [{ content: at(72, 700, "Please wait...") }],
    catalog: `/AcroForm << /Fields [] /XFA ${stream("", "<xdp/>")} >>`,
  }));
  expect((await refusalOf(file)).message).toContain("a dynamic XFA form");
});

test("a small file that draws without end is refused, and the next file still reads", async () => {
  const file = pdfWith(({ stream }) => {
    let form = stream("/Subtype /Form /BBox [0 0 9 9]", "0 0 1 1 re f ".repeat(100));
    const drawing = () => `/Resources << /XObject << /X ${form} >> >>`;
    for (let depth = 0; depth < 5; depth++)
      form = stream(`/Subtype /Form /BBox [0 0 9 9] ${drawing()}`, "/X Do ".repeat(100));
    return { pages: [{ content: "/X Do", entries: drawing() }] };
  });
  expect((await refusalOf(file)).code).toBe("file_bomb");
  expect(await textOf(pdfOf({ content: at(72, 700, "Sound") }))).toBe("[page 1]\nSound\n");
});
