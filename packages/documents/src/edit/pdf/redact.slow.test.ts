import { expect, test } from "vitest";
import {
  at,
  column,
  inPicturesOf,
  outputOf,
  pdfOf,
  pdfWith,
  pictureOf,
  printedByChromium,
  readByTesseract,
  scanned,
} from "../../test-support/pdf-sample.ts";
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
  "unshown",
  "clipped",
  "replaced",
  "signer",
  "choice",
];

/** The secret, with the name of its place, in every place that a PDF can hold one. */
function plantedFile({ misleads = true } = {}) {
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
      misleads ? `q 0 0 5 5 re W n ${at(72, 480, secret("clipped"))} Q` : "",
      misleads ? `/Span << /ActualText (${secret("replaced")}) >> BDC ${at(72, 460, "The Seller")} EMC` : "",
      at(900, 640, secret("offpage")),
      `/Span << /Alt (${secret("actual")}) >> BDC ${at(72, 620, "The Buyer")} EMC`,
    ];
    const annotations = [
      `<< /Subtype /Widget /FT /Tx /T (Buyer) /V (${secret("field")}) /F 4 /Rect [72 560 272 580] >>`,
      `<< /Subtype /Widget /FT /Tx /T (Floor) /V (${secret("unshown")}) /F 36 /Rect [72 420 272 440] >>`,
      `<< /Subtype /Widget /FT /Ch /T (Law) /Opt [(${secret("choice")})] /F 2 /Rect [72 380 272 400] >>`,
      `<< /Subtype /Text /T (${secret("signer")}) /Contents (${secret("note")}) /Rect [9 9 29 29] >>`,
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

/** What Tesseract reads in poppler's picture of the first page. */
function shownIn(context, file) {
  return readByTesseract(context, outputOf(context, "pdftoppm", file, "-png", "-r", "200", "-singlefile", "FILE"));
}

test("a PDF that is prepared to send holds only what its page shows", async (context) => {
  const { bytes, notes } = await preparePdf(plantedFile(), options);
  outputOf(context, "qpdf", bytes, "--check", "FILE");
  const [stored, shown] = [everythingIn(context, bytes), shownIn(context, bytes)];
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
  expect(shownIn(context, original).match(/Halvorsen/g)).toHaveLength(4);

  const { bytes } = await redactPdf(original, [SECRET.toUpperCase()], options);
  outputOf(context, "qpdf", bytes, "--check", "FILE");
  expect(everythingIn(context, bytes)).not.toMatch(/halvors/i);
  for (const shown of [shownIn(context, bytes), inPicturesOf(context, bytes)]) {
    expect(shown).not.toMatch(/halv|rsen/i);
    expect(shown).toContain("for ten pounds.");
  }
});

test("a redacted copy keeps its other words exactly, and tells what was removed", async (context) => {
  const original = plantedFile({ misleads: false });
  const { bytes, places, removed, notFound } = await redactPdf(original, [SECRET.toUpperCase(), "Nobody"], options);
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
  const original = file();
  const isPdf = original.subarray(0, 4).toString() === "%PDF";
  expect((isPdf ? inPicturesOf : readByTesseract)(context, original)).toContain(SECRET);
  const { bytes, places, pagesToCheck } = await redactPdf(original, [SECRET], options);
  expect([places.length, pagesToCheck]).toEqual([1, [1]]);
  const shown = shownIn(context, bytes);
  expect(shown).toContain("The Buyer pays the price.");
  expect(shown + inPicturesOf(context, bytes) + everythingIn(context, bytes)).not.toMatch(/halv|rsen/i);
});

test("a copy that still holds the text, in its words or its pixels, is refused without quoting it", async () => {
  for (const page of [{ content: at(72, 700, SECRET) }, { content: "", scan: SCAN }]) {
    const error = await checkRedacted(pdfOf(page), [SECRET], [1], options).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "edit_refused", message: expect.not.stringContaining(SECRET) });
  }
  await expect(redactPdf(pdfOf({ content: "" }), [" "], options)).rejects.toMatchObject({ code: "edit_refused" });
});

const FILLER = column(72, 500, Array(10).fill("The Buyer shall pay the price within thirty days of the invoice.")).join(
  "",
);
const SOLD = at(72, 700, `Sold to ${SECRET} today.`) + FILLER;
const FONT = "/Type /Font /Subtype /Type1 /BaseFont /Helvetica";
const pictureOver = (words) =>
  `q 200 0 0 200 300 560 cm BI /W 900 /H 900 /CS /G /BPC 8 /F /AHx ID ${scanned({ words }).toString("hex")}> EI Q `;

test.for([
  [
    "a black highlight",
    () =>
      pdfOf({
        content: SOLD,
        annotations: [
          "<< /Subtype /Highlight /C [0 0 0] /Rect [105 696 152 710] /QuadPoints [105 710 152 710 105 696 152 696] >>",
        ],
      }),
  ],
  ["a clipping path", () => pdfOf({ content: `${FILLER} q 0 0 5 5 re W n ${at(72, 700, SECRET)} Q` })],
  [
    "replacement text",
    () => pdfOf({ content: `${FILLER} /Span << /ActualText (${SECRET}) >> BDC ${at(72, 700, "The Seller")} EMC` }),
  ],
  [
    "a scan that was painted over",
    () =>
      pdfOf({
        content: `BT 3 Tr /F 12 Tf 20 200 Td (The Seller is ${SECRET}) Tj ET`,
        scan: { words: "The Seller is\nThe Buyer shall pay the price." },
      }),
  ],
  [
    "a layer that is switched off",
    () =>
      pdfWith(({ add, stream }) => {
        const [layer, fonts] = [add("<< /Type /OCG /Name (Notes) >>"), `/Font << /F << ${FONT} >> >>`];
        const form = stream(
          `/Subtype /Form /OC ${layer} /BBox [0 0 612 792] /Resources << ${fonts} >>`,
          at(74, 500, SECRET),
        );
        return {
          pages: [{ content: `${FILLER} /X Do`, entries: `/Resources << /XObject << /X ${form} >> ${fonts} >>` }],
          catalog: `/OCProperties << /OCGs [${layer}] /D << /OFF [${layer}] >> >>`,
        };
      }),
  ],
])("words that %s hides are not in a copy to send, which can still be searched", async ([, file], context) => {
  expect(everythingIn(context, file())).toContain(SECRET);
  expect(shownIn(context, file())).not.toContain(SECRET);
  const { bytes } = await preparePdf(file(), options);
  expect(everythingIn(context, bytes) + inPicturesOf(context, bytes)).not.toMatch(/halv|rsen/i);
  expect(await textOf(bytes)).toContain("The Buyer shall pay the price");
});

test("ordinary words that resemble a text send no page to OCR", async () => {
  const file = pdfOf({ content: at(72, 700, "This is the first fee, and it is fine.") });
  expect((await redactPdf(file, ["this", "first", "fine"], options)).pagesToCheck).toEqual([]);
});

test("a picture that lies under another is not in a copy to send", async (context) => {
  const original = pdfOf({ content: FILLER + pictureOver(SECRET) + pictureOver("The Seller") });
  expect(inPicturesOf(context, original)).toContain(SECRET);
  const { bytes } = await preparePdf(original, options);
  expect(everythingIn(context, bytes) + inPicturesOf(context, bytes)).not.toMatch(/halv|rsen/i);
});

test("a yellow highlight is removed, and marks for a redaction that was never applied are refused", async (context) => {
  const marked = (entries) => pdfOf({ content: SOLD, annotations: [`<< ${entries} /Rect [105 696 152 710] >>`] });
  const { notes, pagesToCheck, bytes } = await preparePdf(marked("/Subtype /Highlight /C [1 1 0]"), options);
  expect([notes, pagesToCheck]).toEqual([[], []]);
  expect(outputOf(context, "pdfimages", bytes, "-list", "FILE").toString()).toContain("gray");
  await expect(preparePdf(marked("/Subtype /Redact"), options)).rejects.toThrow(/Page 1 .* marked for redaction/);
});

test.for([
  [
    "behind replacement text",
    () => pdfOf({ content: `${FILLER} /Span << /ActualText (The Seller) >> BDC ${at(72, 700, "Griffin")} EMC` }),
  ],
  [
    "in a font that names a ligature wrongly",
    () =>
      pdfWith(({ stream }) => {
        const map = stream("", "1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <01> <0035> endbfchar");
        const encoding = "/Encoding << /BaseEncoding /WinAnsiEncoding /Differences [1 /fi] >>";
        const entries = `/Resources << /Font << /F << ${FONT} ${encoding} /ToUnicode ${map} >> >> >>`;
        return { pages: [{ content: FILLER + at(72, 700, "Sold to Grif\x01n today."), entries }] };
      }),
  ],
])("a name that is printed %s is redacted", async ([, file], context) => {
  expect(shownIn(context, file())).toContain("Griffin");
  const { bytes, places, pagesToCheck } = await redactPdf(file(), ["Griffin"], options);
  expect([places.length, pagesToCheck]).toEqual([1, [1]]);
  expect(inPicturesOf(context, bytes) + everythingIn(context, bytes)).not.toMatch(/grif/i);
});
