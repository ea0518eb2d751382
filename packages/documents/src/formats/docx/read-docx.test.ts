import * as fc from "fast-check";
import { strToU8, unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { DocumentError } from "../../errors.ts";
import { extractDocument } from "../../read.ts";
import { corpusFiles } from "./test-support/corpus.ts";
import * as word from "./test-support/word-file.ts";

const {
  control,
  field,
  headerSection,
  linesOf,
  note,
  noteReference,
  paragraph,
  read,
  row,
  run,
  style,
  table,
  textBox,
  tracked,
  wordFile,
} = word;

function line(content: string): string | undefined {
  return linesOf(wordFile(paragraph(content)))[0];
}

test("old and new values never fuse, and spans tell wording from our marks", () => {
  const { text, spans } = read(
    wordFile(paragraph(tracked("del", "Seller", "ninety") + tracked("ins", "Buyer", run("six") + run("ty")))),
  );
  expect(text).toBe("[deleted by Seller: ninety][inserted by Buyer: sixty]\n");
  expect(spans.map(({ start, end, kind, author }) => [kind, author, text.slice(start, end)])).toEqual([
    ["markup", undefined, "[deleted by Seller: "],
    ["deleted", "Seller", "ninety"],
    ["markup", undefined, "]"],
    ["markup", undefined, "[inserted by Buyer: "],
    ["inserted", "Buyer", "sixty"],
    ["markup", undefined, "]"],
  ]);
});

test("moves, nested changes, tracked breaks and plain strikethrough are all marked", () => {
  expect(line(tracked("moveFrom", "Seller", "a") + tracked("moveTo", "Seller", "b"))).toBe(
    "[moved away by Seller: a][moved here by Seller: b]",
  );
  expect(line(tracked("ins", "Seller", tracked("del", "Buyer", "a")))).toBe(
    "[inserted by Seller: [deleted by Buyer: a]]",
  );
  expect(line(run("a", "<w:strike/>") + run("b", '<w:strike w:val="0"/>'))).toBe("[struck through: a]b");
  expect(linesOf(wordFile(paragraph("a", `<w:rPr>${tracked("del", "Seller")}</w:rPr>`)))).toEqual([
    "a [paragraph break deleted by Seller]",
  ]);
});

test("an author's name cannot close a mark or start a line", () => {
  expect(line(tracked("del", "x: y]&#10;Live", "a"))).toBe("[deleted by x: y) Live: a]");
});

test("hidden text is marked, also when a style hides it", () => {
  const styles =
    style("Secret", "<w:rPr><w:vanish/></w:rPr>") + style("Flip", "<w:rPr><w:vanish/></w:rPr>", "character");
  const flipped = '<w:rStyle w:val="Flip"/>';
  const body =
    paragraph(run("a", "<w:vanish/>") + run("b", "<w:webHidden/>") + run("c", flipped)) +
    paragraph(run("d") + run("e", flipped) + run("f", '<w:vanish w:val="false"/>'), '<w:pStyle w:val="Secret"/>');
  expect(linesOf(wordFile(body, { styles }))).toEqual(["[hidden: a]b[hidden: c]", "[hidden: d]ef"]);
});

test("a field shows its result and never its code, however nested", () => {
  expect(line(field(`<w:r><w:instrText>IF </w:instrText></w:r>${field("REF a", "inner")}`, "outer"))).toBe("outer");
  expect(line(field('XE "Index entry"') + run("text"))).toBe("text");
});

test("a field that is never closed does not swallow the rest", () => {
  expect(linesOf(wordFile(paragraph('<w:r><w:fldChar w:fldCharType="begin"/></w:r>') + paragraph("Rest")))).toEqual([
    "Rest",
  ]);
});

test("tick boxes, drop-down choices, symbols and special hyphens read as they look", () => {
  const choices = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="EUR"/><w:listEntry w:val="USD"/></w:ddList>';
  const box = (state: string): string =>
    field("FORMCHECKBOX", undefined, `<w:checkBox><w:default w:val="0"/>${state}</w:checkBox>`);
  expect(line(box("<w:checked/>") + box("") + field("FORMDROPDOWN", undefined, choices) + control(run("☒")))).toBe(
    "☒☐USD☒",
  );
  expect(
    line(
      `<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Symbol" w:char="F0B3"/></w:r>${run("m", '<w:rFonts w:ascii="Symbol"/>')}`,
    ),
  ).toBe("☑≥μ");
  expect(line("<w:r><w:t>non</w:t><w:noBreakHyphen/><w:t>com</w:t><w:softHyphen/><w:t>pete</w:t></w:r>")).toBe(
    "non-compete",
  );
});

test("an equation keeps its structure", () => {
  const part = (name: string, text: string): string => `<m:${name}><m:r><m:t>${text}</m:t></m:r></m:${name}>`;
  const fraction = `<m:f>${part("num", "A+B")}${part("den", "C")}</m:f>`;
  expect(
    line(`<m:oMath>${fraction}<m:r><m:t>×</m:t></m:r><m:sSup>${part("e", "r")}${part("sup", "2")}</m:sSup></m:oMath>`),
  ).toBe("(A+B)/C×r^2");
});

test("a row is a line with its empty cells, and nested, controlled and tracked rows are read", () => {
  const nested = table(row(["x", "y"])) + paragraph("");
  const body = table(
    row(["a", "", "c"]),
    row(["", "", ""]),
    control(row(["d", nested, "f"])),
    row(["g", "h"], tracked("del", "Seller")),
  );
  expect(linesOf(wordFile(body))).toEqual([
    "a | | c",
    "d | [inner table] x [|] y [end of inner table] | f",
    "[row deleted by Seller] [deleted by Seller: g] | [deleted by Seller: h]",
  ]);
});

test("a text box is read once, after its paragraph, and a deleted one is marked", () => {
  const body =
    paragraph(run("Be") + textBox(paragraph("Box")) + run("fore")) +
    paragraph(tracked("del", "Seller", textBox(paragraph("Gone"))));
  expect(linesOf(wordFile(body))).toEqual(["Before", "[text box] Box", "[text box] [deleted by Seller: Gone]"]);
});

test("a picture is named, so that a pasted scan does not read as nothing", () => {
  expect(line('<w:r><w:pict><v:shape alt="Signed page"><v:imagedata/></v:shape></w:pict></w:r>')).toBe(
    "[picture, not read: Signed page]",
  );
});

test("notes are numbered by their order, format and section, not by their ids", () => {
  const section =
    '<w:sectPr><w:footnotePr><w:numFmt w:val="lowerLetter"/><w:numRestart w:val="eachSect"/></w:footnotePr></w:sectPr>';
  const body =
    paragraph(run("A") + noteReference(7) + noteReference(7, "endnote"), "<w:sectPr/>") +
    paragraph(run("B") + noteReference(2)) +
    section;
  const file = wordFile(body, { footnotes: note(2, "Two") + note(7, "Seven"), endnotes: note(7, "End", "endnote") });
  expect(linesOf(file)).toEqual([
    "A[footnote 1][endnote i]",
    "B[footnote a]",
    "[footnote 1] Seven",
    "[footnote a] Two",
    "[endnote i] End",
  ]);
});

test("a header that sections repeat is read once", () => {
  const body =
    paragraph("Body", headerSection("header1")) +
    paragraph("", headerSection("header2")) +
    headerSection("footer1", "first");
  const file = wordFile(body, {
    header1: paragraph("Draft"),
    header2: paragraph("Draft"),
    footer1: paragraph("Cover"),
  });
  expect(linesOf(file)).toEqual(["Body", "[header] Draft", "[first-page footer] Cover"]);
});

test("a comment follows its paragraph with its author, anchor, replies and state, and one without a place is not lost", () => {
  const comment = (id: number, author: string, text: string): string =>
    `<w:comment w:id="${id}" w:author="${author}"><w:p w14:paraId="0${id}">${run(text)}</w:p></w:comment>`;
  const anchored = `<w:commentRangeStart w:id="1"/>${run("the cap")}<w:commentRangeEnd w:id="1"/><w:r><w:commentReference w:id="1"/></w:r>`;
  const file = wordFile(paragraph(run("4.2 Mind ") + anchored) + paragraph("Next"), {
    comments: comment(1, "Buyer", "Too low") + comment(2, "Seller", "Raised") + comment(3, "Tax", "Stray"),
    commentsExtended:
      '<w15:commentEx w15:paraId="01" w15:done="1"/><w15:commentEx w15:paraId="02" w15:paraIdParent="01"/>',
  });
  expect(linesOf(file)).toEqual([
    "4.2 Mind the cap",
    "[resolved comment by Buyer, on “the cap”: Too low]",
    "[reply by Seller: Raised]",
    "Next",
    "[comment by Tax: Stray]",
  ]);
  expect(read(file).anchors.map(({ label }) => label)).toEqual([
    "clause 4.2",
    "comment on clause 4.2",
    "clause 4.2",
    "comment",
  ]);
});

const ARCHIVE =
  'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>Caf=C3=A9 te=\nrms</p>\n--b--';

test.each([
  ["a.html", strToU8("<html><p>Café <b>terms</b></p></html>")],
  ["a.mht", strToU8(ARCHIVE)],
  ["a.rtf", strToU8("{\\rtf1\\ansi Caf\\'e9 terms\\par}")],
  ["a.txt", strToU8("Café terms")],
  ["a.docx", wordFile(paragraph("Café terms"))],
])("an embedded %s is read in its place", async (name, bytes) => {
  const file = wordFile(`<w:altChunk r:id="${name}"/>${paragraph("After")}`, { [name]: bytes });
  expect((await extractDocument(file, { name })).text).toBe("[embedded document]\nCafé terms\nAfter\n");
});

test("an embedded file keeps its deletions, and one that cannot be read says so", async () => {
  const { text, spans } = await extractDocument(
    wordFile('<w:altChunk r:id="a"/><w:altChunk r:id="b"/>', {
      a: wordFile(paragraph(tracked("del", "Seller", "old"))),
      b: new Uint8Array(64).fill(1),
    }),
    { name: "Contract.docx" },
  );
  expect(text).toContain("[embedded document, not read]");
  expect(spans.filter(({ kind }) => kind === "deleted").map(({ start, end }) => text.slice(start, end))).toEqual([
    "old",
  ]);
});

test("a file that has lost its notes is damaged, not shorter", () => {
  expect(() => read(wordFile(paragraph(run("A") + noteReference(1))))).toThrow(/^Contract.docx is damaged/);
});

/** Changes that keep the XML well formed reach the reader; the others test the parser. */
function mutate(xml: string, [kind, where, what]: [number, number, number]): string {
  const pick = (pattern: RegExp, at: number): RegExpExecArray | undefined => {
    const all = [...xml.matchAll(pattern)];
    return all[at % all.length];
  };
  const put = (found: RegExpExecArray | undefined, text: string): string =>
    found ? xml.slice(0, found.index) + text + xml.slice(found.index + found[0].length) : xml;
  const values = ["", "0", "-1", "1", "9", "99999999999", "NaN", "%9%1", "begin", "end", "__proto__", "constructor"];
  const leaf = /<\w+:\w+[^<>]*\/>/g;
  if (kind < 4) return put(pick(/"[^"<>]*"(?=[ />])/g, where), `"${values[what % values.length]}"`);
  if (kind < 6) return put(pick(leaf, where), kind === 4 ? "" : (pick(leaf, what)?.[0] ?? ""));
  if (kind < 9)
    return put(
      pick(leaf, where),
      pick(/<(w:(?:p|r|tc|ins|del|sdt|lvl))[ >](?:(?!<\1[ >]).)*?<\/\1>/g, what)?.[0] ?? "",
    );
  return xml.slice(0, where % xml.length) + xml.slice((where % xml.length) + 1 + (what % 200));
}

test("truncated and mutated files give a sound result or a clean error", async (context) => {
  const files = corpusFiles(context, "formats").filter(({ name }) => !name.includes("RA001"));
  const outcomes = { read: 0, refused: 0 };
  const attempt = (bytes: Uint8Array): void => {
    try {
      const { text, anchors, spans } = read(bytes);
      expect(
        spans.every(({ start, end }, index) => start >= (spans[index - 1]?.start ?? 0) && end <= text.length),
      ).toBe(true);
      expect(
        anchors.every(({ offset }, index) => offset > (anchors[index - 1]?.offset ?? -1) && offset <= text.length),
      ).toBe(true);
      outcomes.read++;
    } catch (error) {
      if (!(error instanceof DocumentError)) throw error;
      outcomes.refused++;
    }
  };
  const number = fc.noBias(fc.nat());
  const mutations = fc.array(fc.tuple(fc.noBias(fc.nat(9)), number, number), { minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.property(fc.constantFrom(...files.map(({ bytes }) => bytes)), number, mutations, (bytes, at, changes) => {
      attempt(bytes.subarray(0, at % bytes.length));
      attempt(Uint8Array.from(bytes).fill(at, at % bytes.length, (at % bytes.length) + 2));
      const parts = unzipSync(bytes);
      const paths = Object.keys(parts).filter((path) =>
        /document|numbering|comments|notes|header1|styles\./.test(path),
      );
      for (const change of changes) {
        const path = paths[(change[1] >> 8) % paths.length] ?? "";
        parts[path] = strToU8(mutate(Buffer.from(parts[path] ?? []).toString(), change));
      }
      attempt(zipSync(parts, { level: 0 }));
    }),
    { seed: 3, numRuns: 500, endOnFailure: true },
  );
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(300);
});
