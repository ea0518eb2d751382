import { unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import {
  control,
  field,
  linesOf,
  paragraph,
  run,
  style,
  tracked,
  wordFile,
} from "../../../formats/docx/test-support/word-file.ts";
import { outputOf, pictureOf, readByTesseract } from "../../../test-support/pdf-sample.ts";
import { pandoc, schemaErrors } from "../../../write/test-support/judges.ts";
import { answerChanges, listChanges, prepareDocx, redactDocx } from "../../index.ts";
import { edit, OPTIONS, partOf, prose } from "../test-support/editing.ts";
import { plantedFile, SECRET, SEEN, TRACKED, UNSEEN } from "../test-support/planted-file.ts";
import { checkRedactedDocx } from "./redact-docx.ts";

const { name } = OPTIONS;
const PLACES = [...SEEN, ...TRACKED, ...UNSEEN];

/** The bytes, every part as unzip unpacks it, and the text that pandoc finds. */
function everythingIn(context, file) {
  const text = pandoc(context, file, "--track-changes=all", "--to=plain");
  const bytes = Buffer.concat([file, outputOf(context, "unzip", file, "-p", "FILE")]);
  return bytes.toString("latin1").replaceAll("\0", "") + text;
}

function placesIn(context, file) {
  const everything = everythingIn(context, file);
  return PLACES.filter((place) => new RegExp(`${SECRET}_${place}(?![a-z])`).test(everything));
}

const redacted = async (bytes, ...texts) => linesOf((await redactDocx(bytes, texts, { name })).bytes);

test("the control: the independent tools find the secret in every place of the original", (context) => {
  expect(placesIn(context, plantedFile())).toEqual(PLACES);
  expect(everythingIn(context, plantedFile())).toMatch(/00C0FFEE.*Ask Halvorsen first/s);
});

test("a marked copy holds only what is seen and tracked, and a clean copy only what is seen", async (context) => {
  const marked = prepareDocx(plantedFile(), { name, changes: "keep" });
  expect(placesIn(context, marked.bytes)).toEqual([...SEEN, ...TRACKED]);
  const clean = prepareDocx(plantedFile(), { name, changes: "accept" });
  expect(placesIn(context, clean.bytes)).toEqual(SEEN);
  expect(listChanges(clean.bytes, name)).toMatchObject({ changes: [], comments: [] });
  for (const { bytes } of [marked, clean]) {
    expect(everythingIn(context, bytes)).not.toMatch(/00C0FFEE|Please confirm/);
    expect(await schemaErrors(bytes)).toEqual([]);
  }
});

test("the report names what was removed, and what was left for a person to look at", () => {
  const { removed, left } = prepareDocx(plantedFile(), { name, changes: "keep" });
  expect(removed).toEqual(
    expect.arrayContaining([
      { kind: "comment", text: "Halvorsen_commenter: Halvorsen_comment" },
      { kind: "hidden_text", text: "Halvorsen_hiddenHalvorsen_styled" },
      { kind: "property", text: "Client: Halvorsen_custom" },
      { kind: "template", text: "file:///Users/Halvorsen_template/Firm.dotm" },
      { kind: "custom_data", text: "customXml/item1.xml" },
      { kind: "unused_text", text: "Halvorsen_firstpage" },
    ]),
  );
  expect(left.join("\n")).toMatch(/Halvorsen_author, Seller.*example\.com\/Halvorsen_weblink.*pictures/s);
  const faint = prose(run("Walk away at ten.", '<w:color w:val="FFFFFF"/>'));
  expect(prepareDocx(faint, { name, changes: "keep" }).left).toEqual([expect.stringContaining("“Walk away at ten.”")]);
});

test("only the comments that were chosen leave, and a reply is chosen by itself", async (context) => {
  const { bytes, comments } = prepareDocx(plantedFile(), { name, changes: "keep", keepComments: ["2"] });
  expect(comments).toMatchObject([{ author: "Us", text: "Please confirm the cap." }]);
  expect(placesIn(context, bytes)).toEqual([...SEEN, ...TRACKED]);
  expect(() => prepareDocx(bytes, { name, changes: "keep", keepComments: ["7"] })).toThrow(/no comment with the id/);

  const asked = edit(prose("Pay in 30 days."), "30", "60", "Is sixty acceptable?").bytes;
  const [{ id }] = listChanges(asked, name).comments;
  const replies = ["We can go to ninety.", "Agreed."].map((text) => ({ id, text }));
  const thread = answerChanges(asked, { replies }, OPTIONS).bytes;
  const agreed = listChanges(thread, name).comments[0].replies[1].id;
  for (const [keepComments, expected] of [
    [[id], { text: "Is sixty acceptable?", replies: [] }],
    [[id, agreed], { text: "Is sixty acceptable?", replies: [{ text: "Agreed." }] }],
    [[agreed], { text: "Agreed.", replies: [] }],
  ]) {
    const copy = prepareDocx(thread, { name, changes: "accept", keepComments });
    expect(copy.comments).toMatchObject([expected]);
    expect(everythingIn(context, copy.bytes)).not.toContain("ninety");
    expect(await schemaErrors(copy.bytes)).toEqual([]);
  }
});

test("a cross-reference stays a live field", () => {
  const target = `<w:bookmarkStart w:id="1" w:name="_Ref1"/>${run("Fees")}<w:bookmarkEnd w:id="1"/>`;
  const { bytes } = prepareDocx(prose(target, field("REF _Ref1 \\h", "Fees")), { name, changes: "accept" });
  expect(partOf(bytes)).toMatch(/w:name="_Ref1".*REF _Ref1/);
});

test("a file that holds an unmerged document is refused", () => {
  const file = wordFile(`<w:altChunk r:id="more.html"/>${paragraph("Terms")}`, {
    "more.html": Buffer.from("<p>x</p>"),
  });
  expect(() => prepareDocx(file, { name, changes: "keep" })).toThrow(/not yet merged/);
});

test("a redacted copy has the secret in no byte and no pixel", async (context) => {
  const original = plantedFile(`Signed by ${SECRET}`);
  const pictureIn = (file) => Object.entries(unzipSync(file)).find(([path]) => path.includes("/media/"))[1];
  expect(readByTesseract(context, pictureIn(original))).toContain(SECRET);
  const { bytes, places, notFound } = await redactDocx(original, [SECRET.toUpperCase(), "Nobody"], { name });
  expect(everythingIn(context, bytes)).not.toMatch(/halv|vorsen/i);
  const picture = Buffer.from(pictureIn(bytes));
  expect([picture.readUInt32BE(16), picture.readUInt32BE(20)]).toEqual([1, 1]);
  expect(pandoc(context, bytes, "--to=plain")).toMatch(/Sold to ███_body for ten pounds.*Ask ███ first/s);
  expect(places).toContainEqual(expect.objectContaining({ before: "Sold to ", words: SECRET }));
  expect(places.map(({ place }) => place).join("\n")).toMatch(/in deleted text.*comment, which is removed whole/s);
  expect(notFound).toEqual([1]);
  expect(await schemaErrors(bytes)).toEqual([]);
});

test("a name is found however it is cut, spaced or accented", async () => {
  const cut = run("Ac") + tracked("del", "Us", "x") + run("me Corp pays.");
  expect((await redacted(prose(cut), "Acme Corp"))[0]).toMatch(/^███.* pays\.$/);
  expect(await redacted(prose("ACME\u00a0 Corp, Ac\u00adme Corp and Mu\u0308ller."), "Acme Corp", "Müller")).toEqual([
    "███, ███ and ███.",
  ]);
  expect(await redacted(prose("Fee: $1,200,000.", "O’Brien signs."), "$1,200,000", "O'Brien")).toEqual([
    "Fee: ███.",
    "███ signs.",
  ]);
  expect(await redacted(prose("WEISS and Weiß"), "Weiß")).toEqual(["███ and ███"]);
});

test("the last check refuses a copy in which a text is left", async () => {
  for (const file of [
    prose(`To ${SECRET}`),
    prose(tracked("ins", SECRET, "Pay")),
    prose(field(`REF ${SECRET}`, "1")),
  ]) {
    await expect(checkRedactedDocx(file, [SECRET], name)).rejects.toThrow(/could still be read/);
  }
});

test("no copy is made when a text stands where redaction does not reach", async () => {
  const file = prose(`<w:r><w:rPr><w:lang w:val="${SECRET}"/></w:rPr><w:t>Pay</w:t></w:r>`);
  await expect(redactDocx(file, [SECRET], { name })).rejects.toThrow(/could still be read/);
});

test("what is redacted is also gone from a date picker, a web address, an author's name and a chart's figures", async (context) => {
  const date = control(run("1 March 2027"), '<w:date w:fullDate="2027-03-01T00:00:00Z"/>');
  const link = field('HYPERLINK "https://acmecorp.example"', "their site");
  const file = prose(date, link, tracked("ins", "jo@acmecorp.example", "Acme"));
  expect(everythingIn(context, file)).toMatch(/2027-03.*acmecorp/s);
  const { bytes } = await redactDocx(file, ["1 March 2027", "Acme"], { name });
  expect(everythingIn(context, bytes)).not.toMatch(/2027|acme/i);

  expect(everythingIn(context, plantedFile())).toContain("1200000");
  const charted = await redactDocx(plantedFile(), ["$1,200,000"], { name });
  expect(charted.places).toMatchObject([
    { place: "chart", words: "1200000" },
    { place: "unused text, which is removed whole" },
  ]);
  expect(everythingIn(context, charted.bytes)).not.toContain("1200000");
  expect(everythingIn(context, charted.bytes)).toContain("345678");
  expect(await schemaErrors(charted.bytes)).toEqual([]);
});

test("words that are disguised by a style, a near shade or a black shape are reported", () => {
  const leftIn = (content) => {
    const styles = style("Pale", '<w:rPr><w:color w:val="FFFFFF"/></w:rPr>', "character");
    return prepareDocx(wordFile(paragraph(content), { styles }), { name, changes: "keep" }).left.join();
  };
  expect(leftIn(run("Floor", '<w:rStyle w:val="Pale"/>'))).toContain("“Floor”");
  expect(leftIn(run("Floor", '<w:color w:val="fdfdfd"/>'))).toContain("“Floor”");
  expect(leftIn(run("Floor", '<w:color w:val="auto"/><w:highlight w:val="black"/>'))).toContain("“Floor”");
  expect(leftIn('<w:r><w:pict><v:rect fillcolor="black [3213]"/></w:pict></w:r>')).toContain("A black shape");
  expect(leftIn(run("Heading", '<w:rStyle w:val="Pale"/><w:shd w:val="clear" w:fill="003366"/>'))).toBe("");
});

test("a picture whose stored data cannot be removed is reported", () => {
  const parts = unzipSync(plantedFile());
  const path = Object.keys(parts).find((one) => one.includes("/media/"));
  const leftIn = (file) => prepareDocx(file, { name, changes: "keep" }).left.join();
  expect(leftIn(zipSync({ ...parts, [path]: Buffer.from("GIF89a") }))).toContain("copied whole (1 in all)");
  expect(leftIn(plantedFile())).not.toContain("copied whole");
});

test("the account of a redacted copy does not quote the words that were redacted", async () => {
  const file = prose(run("It was signed by Halvorsen.", '<w:color w:val="FFFFFF"/>'));
  const { left } = await redactDocx(file, ["Halvorsen"], { name });
  expect(left).toEqual(["Text that is white, tiny or blacked out can still be read: “It was signed by ███.”."]);
});

test("a picture is not blacked out for a name that is only in our own marks", async () => {
  const drawing = '<w:r><w:pict><v:shape><v:imagedata r:id="logo.png"/></v:shape></w:pict></w:r>';
  const logo = pictureOf({ words: "Northern Trading" }).toBuffer("image/png");
  const parts = unzipSync(wordFile(paragraph(run("Ms Page agrees.") + drawing), { "logo.png": logo }));
  const links = "word/_rels/document.xml.rels";
  const file = zipSync({
    ...parts,
    [links]: Buffer.from(String(Buffer.from(parts[links])).replace("aFChunk", "image")),
  });
  const { places } = await redactDocx(file, ["Page", "Northern"], { name });
  expect(places.map(({ text, place }) => `${text} ${place}`).sort()).toEqual([
    "0 the text",
    "1 a picture, which is blacked out whole",
  ]);
});
