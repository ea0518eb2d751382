import { expect, test } from "vitest";
import { at, column, outputOf, pdfOf, pdfWith, pictureOf, printedByChromium } from "../../test-support/pdf-sample.ts";
import { textOf } from "../../test-support/samples.ts";
import { preparePdf, redactPdf } from "./index.ts";
import { checkRedacted } from "./redact.ts";

const options = { name: "Lease.pdf" };
const SECRET = "Halvorsen";
const PLACES = [
  "body",
  "header",
  "white",
  "covered",
  "offpage",
  "actual",
  "field",
  "note",
  "typed",
  "link",
  "bookmark",
  "title",
  "xmp",
  "file",
  "filename",
  "script",
  "private",
  "structure",
  "label",
  "unused",
  "earlier",
];

/** The secret, with the name of its place, in every place that a PDF can hold one. */
function plantedFile() {
  const secret = (place) => `${SECRET} ${place}`;
  const file = pdfWith(({ add, stream }) => {
    add(`(${secret("unused")})`);
    const attached = stream("/Type /EmbeddedFile", secret("file"));
    const look = stream(
      "/Subtype /Form /BBox [0 0 200 20] /Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>",
      at(2, 5, secret("typed")),
    );
    const content = [
      at(72, 760, secret("header")),
      at(72, 700, `Sold to ${secret("body")} for ten pounds.`),
      `1 g ${at(72, 680, secret("white"))} 0 g`,
      `${at(72, 660, secret("covered"))} 1 g 70 656 200 14 re f 0 g`,
      at(900, 640, secret("offpage")),
      `/Span << /Alt (${secret("actual")}) >> BDC ${at(72, 620, "The Buyer")} EMC`,
    ];
    const annotations = [
      `<< /Subtype /Widget /FT /Tx /T (Buyer) /V (${secret("field")}) /F 4 /Rect [72 560 272 580] >>`,
      `<< /Subtype /Text /T (Counsel) /Contents (${secret("note")}) /Rect [9 9 29 29] >>`,
      `<< /Subtype /FreeText /Contents (${secret("typed")}) /AP << /N ${look} >> /F 4 /Rect [72 520 272 540] >>`,
      `<< /Subtype /Link /Border [0 0 0] /A << /S /URI /URI (mailto:${secret("link")}) >> /Rect [72 696 90 710] >>`,
    ];
    return {
      pages: [
        {
          content: content.join("\n"),
          annotations,
          entries: `/PieceInfo << /Editor << /Private (${secret("private")}) >> >>`,
        },
      ],
      catalog: `/Outlines << /First ${add(`<< /Title (${secret("bookmark")}) >>`)} >>
        /Metadata ${stream("/Type /Metadata /Subtype /XML", `<x>${secret("xmp")}</x>`)}
        /Names << /EmbeddedFiles << /Names [(a) << /Type /Filespec /F (${secret("filename")}) /EF << /F ${attached} >> >>] >> >>
        /OpenAction << /S /JavaScript /JS (// ${secret("script")}) >> /PageLabels << /Nums [0 << /P (${secret("label")}) >>] >>
        /StructTreeRoot << /K << /S /P /ActualText (${secret("structure")}) >> >>`,
      trailer: `/Info ${add(`<< /Title (${secret("title")}) /Subject (${secret("earlier")}) >>`)}`,
    };
  });
  // A later save replaces the properties, and leaves the earlier ones in the file.
  const [, info, start] = /\/Info (\d+) 0 R >>\nstartxref\n(\d+)/.exec(file.toString("latin1"));
  const object = `${info} 0 obj\n<< /Title (${secret("title")}) >>\nendobj\n`;
  const size = /\/Size \d+/.exec(file.toString("latin1"));
  const table = `xref\n${info} 1\n${String(file.length).padStart(10, "0")} 00000 n \ntrailer\n<< ${size} /Root 1 0 R /Info ${info} 0 R /Prev ${start} >>`;
  return Buffer.concat([file, Buffer.from(`${object}${table}\nstartxref\n${file.length + object.length}\n%%EOF\n`)]);
}

/** The bytes, every stream unpacked by qpdf, and the text that poppler finds. */
function everythingIn(context, file) {
  const unpacked = outputOf(
    context,
    "qpdf",
    file,
    "--qdf",
    "--decode-level=all",
    "--preserve-unreferenced",
    "--warning-exit-0",
    "--no-warn",
    "FILE",
    "-",
  );
  return Buffer.concat([file, unpacked, outputOf(context, "pdftotext", file, "FILE", "-")])
    .toString("latin1")
    .replaceAll("\0", "");
}

/** What OCR reads in poppler's picture of the first page. */
function shownIn(context, file) {
  return textOf(outputOf(context, "pdftoppm", file, "-png", "-r", "200", "-singlefile", "FILE"));
}

test("a PDF that is prepared to send holds only what its page shows", async (context) => {
  const { bytes, notes } = await preparePdf(plantedFile(), options);
  outputOf(context, "qpdf", bytes, "--check", "FILE");
  const [stored, shown] = [everythingIn(context, bytes), await shownIn(context, bytes)];
  for (const text of [stored, shown]) {
    expect(PLACES.filter((place) => text.includes(`${SECRET} ${place}`))).toEqual(["body", "header", "field", "typed"]);
  }
  expect(notes).toEqual([
    { page: 1, text: `${SECRET} note`, isPrinted: false },
    { page: 1, text: `${SECRET} typed`, isPrinted: true },
  ]);
});

test("a secret in every place of a PDF is in no byte and no pixel of the copy", async (context) => {
  const original = plantedFile();
  const before = everythingIn(context, original);
  expect(PLACES.filter((place) => !before.includes(`${SECRET} ${place}`))).toEqual([]);
  expect((await shownIn(context, original)).match(/Halvorsen/g)).toHaveLength(4);

  const { bytes, places, removed, notFound } = await redactPdf(original, [SECRET.toUpperCase(), "Nobody"], options);
  outputOf(context, "qpdf", bytes, "--check", "FILE");
  expect(everythingIn(context, bytes)).not.toMatch(/halvors/i);
  const shown = await shownIn(context, bytes);
  expect(shown).not.toMatch(/halv|rsen/i);
  expect(shown).toContain("for ten pounds.");
  expect(outputOf(context, "pdftotext", bytes, "FILE", "-").toString()).toContain("Sold to ███ body for ten pounds.");
  expect((await textOf(bytes)).split("\n")).toEqual([
    "[page 1]",
    "███ header",
    "Sold to ███ body for ten pounds.",
    "The Buyer",
    "███ field",
    "███ typed",
    "",
  ]);
  expect(places.map(({ hidden }) => hidden).sort()).toEqual([false, false, false, false, true, true, true]);
  expect(places[1].excerpt).toContain("Sold to Halvorsen body");
  expect({ removed, notFound }).toEqual({ removed: { comments: 2, attachments: 1, bookmarks: true }, notFound: [1] });
});

test("a name is found across a line end, a hyphen, a footer and letter-spacing", async () => {
  const pages = [
    ["Sold to Ingrid", "Halvorsen and Ingrid Hal-", "vorsen and I N G R I D  H A L V O R S E N and to Ingrid"],
    ["Halvorsen's heirs."],
  ].map((lines, index) => ({ content: column(72, 700, lines).join("") + at(280, 30, `Page ${index + 1} of 2`) }));
  const { bytes, places } = await redactPdf(pdfOf(...pages), ["Ingrid Halvorsen"], options);
  expect(places).toHaveLength(4);
  expect((await textOf(bytes)).replace(/\[page \d\]|Page \d of 2|\s/g, "")).toBe(
    "Soldto██████and██████and███andto██████'sheirs.",
  );
});

test("struck words stay struck in the copy, and a turned page stays readable", async () => {
  const content = `${at(72, 700, "Fees are fixed by Halvorsen.")} 72 703 m 94 703 l S`;
  const { bytes } = await redactPdf(
    pdfOf({ content }, { content: at(72, 700, "Ask Halvorsen first."), entries: "/Rotate 90" }),
    [SECRET],
    options,
  );
  expect(await textOf(bytes)).toMatch(
    /^\[page 1\]\n\[struck through: Fees\] are fixed by ███ ?\.?\n\[page 2\]\nAsk ███ first\.\n$/,
  );
});

test("words in nearly the shade of their ground leave no trace in the pixels", async (context) => {
  const file = pdfOf({ content: `0.955 g 0 0 612 792 re f 0.925 g ${at(72, 700, SECRET)}` });
  const shadesIn = (bytes) =>
    new Set(outputOf(context, "pdftoppm", bytes, "-gray", "-W", "600", "-H", "600", "FILE").subarray(20)).size;
  expect(shadesIn(file)).toBeGreaterThan(1);
  const { bytes, places } = await redactPdf(file, [SECRET], options);
  expect([places[0].hidden, shadesIn(bytes)]).toEqual([true, 1]);
});

test("a word is taken out of a line that reads from the right", async (context) => {
  const file = printedByChromium(context, `<p dir="rtl" style="font:14px 'DejaVu Sans'">השוכר כהן ישלם בכל חודש</p>`);
  const { bytes } = await redactPdf(file, ["כהן"], options);
  expect(await textOf(bytes)).toBe("[page 1]\nהשוכר ███ ישלם בכל חודש\n");
});

const SCAN = { words: "The Seller is Halvorsen of Bergen.\nThe Buyer pays the price." };

test.for([
  ["a scan", () => pdfOf({ content: "", scan: SCAN })],
  [
    "a scan whose text layer has it wrong",
    () => pdfOf({ content: `3 Tr ${at(20, 200, "The Seller is Ha1v0rsen")}`, scan: SCAN }),
  ],
  ["a picture", () => pictureOf(SCAN).toBuffer("image/png")],
])("a name is gone from the pixels of %s", async ([, file], context) => {
  const { bytes, places, pagesToCheck } = await redactPdf(file(), [SECRET], options);
  expect([places.length, pagesToCheck]).toEqual([1, [1]]);
  const shown = await shownIn(context, bytes);
  expect(shown).toContain("The Buyer pays the price.");
  expect(shown + everythingIn(context, bytes)).not.toMatch(/halv|rsen/i);
});

test("a copy that still holds the text, in its words or its pixels, is refused without quoting it", async () => {
  for (const page of [{ content: at(72, 700, SECRET) }, { content: "", scan: SCAN }]) {
    const error = await checkRedacted(pdfOf(page), [SECRET], [1], options).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "edit_refused", message: expect.not.stringContaining(SECRET) });
  }
  await expect(redactPdf(pdfOf({ content: "" }), [" "], options)).rejects.toMatchObject({ code: "edit_refused" });
});
