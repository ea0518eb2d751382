// Kinds of misreading that put a right-looking but wrong text in front of a lawyer.
import { existsSync, readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { findTestData, needTestData, skipOrFail } from "../../../../../test/support/environment.ts";
import { savedByLibreOffice } from "../../../../../test/support/libre-office.ts";
import { flatOdt } from "../../test-support/office-samples.ts";
import { at, column, pdfOf, pdfWith, pictureOf, printedByChromium } from "../../test-support/pdf-sample.ts";
import { extract, spansOf, textOf } from "../../test-support/samples.ts";

const linesIn = async (file) => (await textOf(file)).trimEnd().split("\n").slice(1);
const linesOf = (...operators) => linesIn(pdfOf({ content: operators.flat().join("\n") }));
const layoutOf = async (file) => spansOf(await extract(file), "layout").map(([, text]) => text.trim());

describe("the reported files", () => {
  const listing = findTestData("faults", "expected.json");
  const faults = (listing ? JSON.parse(readFileSync(listing, "utf8")) : []).filter(
    ({ file, group }) => (file.startsWith("pdf-") && group === "misread") || file === "image.tif",
  );

  test("are listed", (context) => {
    needTestData(context, "faults", "expected.json");
    expect(faults.length).toBeGreaterThan(8);
  });

  for (const { file, mustContain, mustNotContain } of faults) {
    test(`${file} reads rightly`, async (context) => {
      const document = await extract(readFileSync(needTestData(context, "faults", file)));
      let { text } = document;
      // A line's number stays in the text, marked as layout, and no phrase runs through it.
      for (const { start, end } of document.spans.filter(({ kind }) => kind === "layout").reverse()) {
        text = text.slice(0, start) + text.slice(end);
      }
      text = text.replace(/\s+/g, " ");
      expect(mustContain.filter((words) => !text.includes(words))).toEqual([]);
      expect(mustNotContain.filter((words) => text.includes(words))).toEqual([]);
    });
  }

  test("a German scan says that its language was missing, and is read once the data is there", async (context) => {
    const file = readFileSync(needTestData(context, "faults", "scan-in-german.pdf"));
    const folder = "/usr/share/tesseract-ocr/5/tessdata";
    if (!existsSync(`${folder}/deu.traineddata`)) skipOrFail(context, "tesseract-ocr-deu is not installed");
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("JUNIOR_OCR_DATA", `${folder}/missing`);
    expect(await textOf(file)).toMatch(/^\[page 1, read by OCR without the data for its language/);
    vi.stubEnv("JUNIOR_OCR_DATA", folder);
    expect(await textOf(file)).toMatch(/^\[page 1, read by OCR\]\nDie Kündigung muss spätestens/);
  });
});

const RULED = `<table border="1" style="border-collapse:collapse" cellpadding="4">
  <tr><th>Service<th>2026<th>2027<tr><td>Hosting<td colspan="2">Free<tr><td>Support<td><td>900</table>`;
const OPEN = `<table cellpadding="4" style="width:600px">
  <tr><th align="left">Item<th>Deposit<th>Balance
  <tr><td style="width:150px">Roof repairs, with all scaffolding and the removal of waste<td align="right">1,000<td>
  <tr><td>Paint<td><td align="right">250<tr><td>Doors<td align="right">75<td align="right">80</table>`;
const HEBREW = "השוכר ישלם 4,500 שקלים (לפי חוזה ABC) בכל חודש.";
const ARABIC = "يجب الإخلاء خلال 30 يوما ولا يجوز التأخير.";

test("a page printed by Chromium reads as it looks", async (context) => {
  const box = '<span style="display:inline-block;width:10px;height:10px;border:1px solid"></span>';
  const file = printedByChromium(
    context,
    `<body style="font:14px 'DejaVu Sans'; print-color-adjust:exact">
    <p>Pay within <s>ninety (90)</s> <u>sixty</u> days of $250<sup>1</sup> falling due.
    <p>Seen <span style="color:white">unseen</span> <span style="background:black;color:white">reversed</span>
      <span style="background:black">blacked</span> <mark>marked</mark> <span style="opacity:0">clear</span> end.
    <p style="text-shadow:0.5px 0.5px black">Shadowed total: 1,100
    <p><input type="checkbox" checked> Renew <input type="checkbox"> Lapse
    <p><input type="radio"> Monthly <input type="radio" checked> Yearly
    <p>${box} Waived<ul style="list-style:square"><li>Keys</ul>
    <p dir="rtl">${HEBREW}<p dir="rtl">${ARABIC}</p>${RULED}<p>Prices follow.</p>${OPEN}`,
  );
  expect(await linesIn(file)).toEqual([
    "Pay within [struck through: ninety (90)] sixty days of $250¹ falling due.",
    "Seen [hidden: unseen] reversed [hidden: blacked] marked end.",
    "Shadowed total: 1,100",
    "☒ Renew ☐ Lapse",
    "☐ Monthly ☒ Yearly",
    "☐ Waived",
    "Keys",
    HEBREW,
    ARABIC,
    "Service | 2026 | 2027",
    "Hosting | Free | [merged with left]",
    "Support | | 900",
    "Prices follow.",
    "Item | Deposit | Balance",
    "Roof repairs, with all scaffolding and the removal of waste | 1,000 |",
    "Paint | | 250",
    "Doors | 75 | 80",
  ]);
});

test("a page saved by LibreOffice reads as it looks", async (context) => {
  const html = `<meta charset="utf-8"><body style="font-family:'DejaVu Sans'"><p>Pay within <s>ninety (90)</s> <u>sixty</u> days.</p>
    <p dir="rtl">${HEBREW}</p><p dir="rtl">${ARABIC}</p>${RULED}`;
  const [source] = savedByLibreOffice(context, "terms.html", html, ["fodt:OpenDocument Text Flat XML"]);
  const [file] = savedByLibreOffice(context, "terms.fodt", source.toString(), ["pdf"]);
  expect(await linesIn(file)).toEqual([
    "Pay within [struck through: ninety (90)] sixty days.",
    HEBREW,
    ARABIC,
    "Service | 2026 | 2027",
    "Hosting | Free | [merged with left]",
    "Support | | 900",
  ]);
});

test("the line numbers of a word processor are layout", async (context) => {
  const words = "the tenant shall keep the premises in good repair and shall pay the rent on time ".repeat(12);
  const numbering =
    '<text:linenumbering-configuration text:number-lines="true" text:offset="0.5cm" text:increment="1"/>';
  const source = flatOdt(`<text:p>${words}</text:p>`).replace(
    "<office:body>",
    `<office:styles>${numbering}</office:styles>$&`,
  );
  const [file] = savedByLibreOffice(context, "lease.fodt", source, ["pdf"]);
  const lines = await linesIn(file);
  expect(lines.length).toBeGreaterThan(8);
  expect(await layoutOf(file)).toEqual(lines.map((_, index) => `${index + 1}`));
});

describe("lines among words", () => {
  const words = at(72, 700, "Fees are fixed.");

  test.for([
    ["a thin filled bar", "71 702.6 68 0.6 re f"],
    ["a line drawn by hand", "70 702 m 141 704 l S"],
    ["a double line", "72 702 m 138 702 l 72 704 m 138 704 l S"],
  ])("%s through words strikes them", async ([, line]) => {
    expect(await linesOf(words, line)).toEqual(["[struck through: Fees are fixed.]"]);
  });

  test.for([
    ["an underline", "72 698.5 m 138 698.5 l S"],
    ["a blank that the words were typed over", "40 702 m 400 702 l S"],
    ["the side of a frame", "70 650 70 53 re S"],
    ["a white line", "1 G 72 703 m 138 703 l S"],
  ])("%s strikes nothing", async ([, line]) => {
    expect(await linesOf(words, line)).toEqual(["Fees are fixed."]);
  });

  test("a strike is found on a page that is stored on its side", async () => {
    const content = `0 1 -1 0 792 0 cm ${words} 72 703 m 94 703 l S`;
    expect(await linesIn(pdfOf({ content, entries: "/Rotate 90 /CropBox [20 20 600 700]" }))).toEqual([
      "[struck through: Fees] are fixed.",
    ]);
  });

  test.for([
    ["a drawn tick", "72 699 9 9 re S 73 704 m 76 700 l 83 711 l S"],
    ["a typed X", `72 699 9 9 re S ${at(73, 700, "X")}`],
    ["a filled middle", "72 699 9 9 re S 74 701 5 5 re f"],
    ["a dingbat over a dingbat", at(72, 700, "o", "Z") + at(73, 701, "4", "Z")],
  ])("a box with %s is ticked", async ([, box]) => {
    expect(await linesOf(box, at(90, 700, "Renew"), "72 679 9 9 re S", at(90, 680, "Lapse"))).toEqual([
      "☒ Renew",
      "☐ Lapse",
    ]);
  });
});

describe("words that cannot be seen", () => {
  const words = at(72, 700, "Fees are fixed.");
  const rest = at(72, 600, "Tax is extra.");

  test.for([
    ["a black box", `${words} 70 696 80 14 re f`],
    ["a clipping path elsewhere", `q 0 0 9 9 re W n ${words} Q`],
    ["no paint", `3 Tr ${words} 0 Tr`],
    ["white paint", `1 g ${words} 0 g`],
    ["a place off the page", at(72, 900, "Fees are fixed.")],
  ])("are hidden by %s", async ([, content]) => {
    expect(await linesOf(content, rest)).toEqual(["[hidden: Fees are fixed.]", "Tax is extra."]);
  });

  test.for([
    ["a see-through box", `${words} q /Half gs 1 1 0 rg 70 696 80 14 re f Q`],
    ["a box that is clipped away", `${words} q 0 0 9 9 re W n 1 g 70 696 80 14 re f Q`],
    ["a clipping path that cuts off their feet", `q 0 703 300 50 re W n ${words} Q`],
    ["a dark ground", `70 696 80 14 re f 1 g ${words} 0 g`],
    ["a cover with the same words on it", `${words} 1 g 70 696 80 14 re f 0 g ${words}`],
    ["a frame with a hole", `${words} 50 680 200 50 re 60 690 180 30 re f*`],
  ])("are not hidden by %s", async ([, content]) => {
    expect(await linesOf(content, rest)).toEqual(["Fees are fixed.", "Tax is extra."]);
  });

  test("a line that is cut off at the margin is read whole", async () => {
    expect(await linesOf(`q 70 690 43 30 re W n ${words} Q`, rest)).toEqual(["Fees are fixed.", "Tax is extra."]);
  });

  test("a covered figure is told from the one typed over it", async () => {
    const lines = await linesOf(at(72, 700, "Pay 100 now."), "1 g 91 696 19 14 re f 0 g", at(92, 700, "900"));
    expect(lines).toEqual(["Pay 900 [hidden: 100] now."]);
  });

  test("a filled annotation hides what is under it", async () => {
    const annotations = ["<< /Subtype /Square /IC [0 0 0] /Rect [68 694 150 712] >>"];
    expect(await linesIn(pdfOf({ content: words, annotations }))).toEqual(["[hidden: Fees are fixed.]"]);
  });

  test("the unpainted text of a searchable scan is its text", async () => {
    const page = { content: `3 Tr ${at(20, 200, "Fees are fixed.")}`, scan: { words: "Fees are fixed." } };
    expect(await textOf(pdfOf(page))).toBe("[page 1]\nFees are fixed.\n");
  });
});

test("words that are printed twice read once, however far apart in the file", async () => {
  const lines = Array.from({ length: 8 }, (_, index) => `Bill ${index} is 1,100 in all`);
  expect(await linesOf(column(72, 700, lines), column(72.4, 700.3, lines))).toEqual(lines);
});

test("justified fixed-width text is no table and no columns", async () => {
  const lines = [
    "the  seller  shall  deliver  all  goods  that  are",
    "due  within  seven  working  day  after  this  and",
    "the  client  shall  inspect  all  those  that  are",
    "not  marked  sound  without  any  delay  then  pay",
    "its  vendor  every  invoice  for  them  in  full.",
  ];
  const read = await linesOf(lines.map((line, index) => at(72, 700 - 12 * index, line, "C")));
  expect(read).toEqual(lines.map((line) => line.replaceAll("  ", " ")));
});

test("a table that is laid out with spaces keeps its empty cells", async () => {
  const rows = [
    "Cost         Landlord     Tenant",
    "Roof         X",
    "Insurance                 X",
    "Rates                     X",
  ];
  expect(await linesOf(rows.map((row, index) => at(72, 700 - 12 * index, row, "C")))).toEqual([
    "Cost | Landlord | Tenant",
    "Roof | X |",
    "Insurance | | X",
    "Rates | | X",
  ]);
});

test("a picture on a page with text is read, or else marked", async (context) => {
  const clause = pictureOf({
    words: "The Guarantor shall pay 75,000 dollars.\nThis guarantee ends in May.",
  }).toDataURL();
  const prose = `<p>${"The parties agree to the terms that follow. ".repeat(20)}`;
  const file = printedByChromium(
    context,
    `${prose}<p><img src="${clause}" width="400"><p>Signed <img src="${clause}" width="60">`,
  );
  expect((await linesIn(file)).slice(-6)).toEqual([
    "[picture, read by OCR]",
    "The Guarantor shall pay 75,000 dollars.",
    "This guarantee ends in May.",
    "[end of picture]",
    "Signed",
    "[picture, not read]",
  ]);
});

describe("running lines", () => {
  const pagesOf = (edges) =>
    pdfOf(
      ...["first", "second", "third"].map((word, index) => ({
        content:
          edges(index + 1) +
          column(72, 690, [`The ${word} page says this,`, `and the ${word} page`, `ends so, ${word}.`]).join(""),
      })),
    );

  test("headers, footers, page numbers and Bates numbers are layout", async () => {
    const file = pagesOf(
      (page) => at(72, 760, "Acme Lease") + at(300, 50, `- ${page + 6} -`) + at(500, 20, `ACME00${page + 41}`),
    );
    expect(await layoutOf(file)).toEqual(
      [1, 2, 3].flatMap((page) => ["Acme Lease", `- ${page + 6} -`, `ACME00${page + 41}`]),
    );
  });

  test.for([
    ["a heading that counts with the pages", (page) => at(280, 750, `Schedule ${page}`)],
    ["an amount at the foot", (page) => at(300, 40, `${[250, 900, 40][page - 1]}`)],
    ["the same total on each page", () => at(300, 40, "1,500")],
    ["a sentence that opens each page", () => at(72, 702, "The Tenant agrees:")],
  ])("%s is wording", async ([, edges]) => {
    expect(await layoutOf(pagesOf(edges))).toEqual([]);
  });

  test.for([
    ["cut into a sentence are layout", "and goes on here.", ["7", "8", "9"]],
    ["head articles are wording", "Payment is due here.", []],
  ])("centred numbers that %s", async ([, after, layout]) => {
    const part = (value, y) =>
      at(72, y, `The text of part ${value} runs as far as this word`) +
      at(165, y - 30, `${value}`) +
      at(72, y - 60, after);
    expect(await layoutOf(pdfOf({ content: part(7, 700) + part(8, 600) + part(9, 500) }))).toEqual(layout);
  });

  test("the numbers of a list are not line numbers", async () => {
    const items = Array.from(
      { length: 26 },
      (_, index) =>
        at(72, 740 - 24 * index, `${index + 1}`) + at(100, 740 - 24 * index, "deliver the goods to the site;"),
    );
    expect(await layoutOf(pdfOf({ content: items.join("") }))).toEqual([]);
  });

  test("the numbers of pleading paper are layout, even where no line is level with them", async () => {
    const numbers = Array.from({ length: 28 }, (_, index) => at(40, 740 - 24 * index, `${index + 1}`));
    const file = pdfOf({
      content: [...numbers, ...column(90, 740, ["Jane Roe", "for the Plaintiff", "moves to dismiss."])].join(""),
    });
    expect(await layoutOf(file)).toHaveLength(28);
    expect((await linesIn(file)).slice(0, 3)).toEqual(["1 Jane Roe", "for the Plaintiff", "2 moves to dismiss."]);
  });
});

test("the value of a form field that is not shown is hidden", async () => {
  const field = (name, y, flags) =>
    `<< /Subtype /Widget /FT /Tx /T (${name}) /V (${y}) /F ${flags} /Rect [130 ${y} 220 ${y + 14}] >>`;
  const annotations = [field("Price", 700, 4), field("Floor", 600, 2), field("Cost", 500, 36)];
  expect(await linesIn(pdfOf({ content: "", annotations }))).toEqual([
    "[form field Price: 700]",
    "[hidden: [form field Floor: 600]]",
    "[hidden: [form field Cost: 500]]",
  ]);
});

describe("words in a layer that is switched off", () => {
  const inLayer = (layer, y, words) => `/OC /${layer} BDC ${at(72, y, words)} EMC`;
  const linesOfLayers = (...parts) =>
    linesIn(
      pdfWith(({ add }) => {
        const [on, off] = ["Final", "Draft"].map((name) => add(`<< /Type /OCG /Name (${name}) >>`));
        const font = add("<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>");
        const entries = `/Resources << /Font << /F ${font} >> /Properties << /On ${on} /Off ${off} >> >>`;
        return {
          pages: [{ content: parts.join(" "), entries }],
          catalog: `/OCProperties << /OCGs [${on} ${off}] /D << /OFF [${off}] >> >>`,
        };
      }),
    );
  const fee = inLayer("On", 700, "The fee is 500 pounds.");
  const floor = inLayer("Off", 700, "Our floor is 250 euros.");

  test("are hidden", async () => {
    expect(await linesOfLayers(fee, inLayer("Off", 600, "We accept 300."))).toEqual([
      "The fee is 500 pounds.",
      "[hidden: We accept 300.]",
    ]);
  });

  test.for([
    ["over", [fee, floor]],
    ["under", [floor, fee]],
  ])("are told from the visible words that they lie %s", async ([, parts]) => {
    const text = (await linesOfLayers(...parts)).join(" ");
    expect(text).toContain("[hidden: Our floor is 250 euros.]");
    expect(text.replace("[hidden: Our floor is 250 euros.]", "").trim()).toBe("The fee is 500 pounds.");
  });
});
