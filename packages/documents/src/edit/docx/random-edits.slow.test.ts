import * as fc from "fast-check";
import { unzipSync } from "fflate";
import { expect, type TestContext, test } from "vitest";
import { libreOfficeTexts } from "../../../../../test/support/libre-office.ts";
import { parseXml, type XmlElement } from "../../containers/xml.ts";
import { DocumentError } from "../../errors.ts";
import { liveText } from "../../formats/docx/paragraphs.ts";
import { corpusFiles } from "../../formats/docx/test-support/corpus.ts";
import {
  CLAUSES,
  control,
  field,
  note,
  noteReference,
  numbered,
  paragraph,
  row,
  run,
  table,
  tracked,
  wordFile,
} from "../../formats/docx/test-support/word-file.ts";
import { foldTypography } from "../../text/look-alikes.ts";
import { rewriteBody } from "../../write/test-support/drafts.ts";
import { type DocxEdit, editDocx } from "../index.ts";
import { OPTIONS, partOf } from "./test-support/editing.ts";
import { described, signsOf, without } from "./test-support/pandoc-judge.ts";
import { paragraphsOf, type Random, randomEdit, randomFrom } from "./test-support/random-edits.ts";

const SEED = 20260301;
const NUMBERS = fc.array(fc.noBias(fc.nat()), { minLength: 997, maxLength: 997 });

/** A contract of every construct that an edit may cut through. Its words are all different. */
function randomContract(random: Random): Uint8Array {
  let count = 0;
  let notes = "";
  const words = (): string => Array.from({ length: 1 + random(3) }, () => `w${count++}x `).join("");
  const pieces = [
    () => run(words()),
    () => run(words().trim(), "<w:b/>"),
    () => run(words(), "<w:i/>"),
    () => tracked("ins", "Seller", run(words()) + run(words(), "<w:b/>")),
    () => tracked("del", "Seller", words()),
    () => `<w:hyperlink w:anchor="top">${run(words())}</w:hyperlink>`,
    () => field("REF top \\r", words()),
    () => `<w:smartTag w:element="place">${run(words())}</w:smartTag>`,
    () => control(run(words())),
    () => `<w:r><w:t>w${count++}x</w:t><w:tab/><w:t>w${count++}x</w:t></w:r>`,
    () => `<w:bookmarkStart w:id="${++count}" w:name="b${count}"/><w:bookmarkEnd w:id="${count}"/>`,
  ];
  const content = (): string =>
    run(words()) +
    Array.from({ length: random(6) }, () => pieces[random(pieces.length)]?.()).join("") +
    run(`w${count++}x.`);
  const blocks = [
    () => paragraph(content()),
    () => numbered(content(), random(3)),
    () => table(row([content(), paragraph(content()) + paragraph(content())])) + paragraph(content()),
    () => {
      const id = ++count;
      notes += note(id, words());
      return paragraph(content() + noteReference(id));
    },
  ];
  const body = Array.from({ length: 12 }, () => blocks[random(blocks.length)]?.()).join("");
  return wordFile(body, { numbering: CLAUSES, footnotes: notes });
}

function bare(text: string): string {
  return foldTypography(text).replace(/[\s\u00ad]/g, "");
}

/** Random edits of different paragraphs. One that is ambiguous or unsafe is left out, but none may fail its self-check. */
function editsOf(bytes: Uint8Array, random: Random, attempts: number): DocxEdit[] {
  // Pandoc reads neither headers nor text boxes.
  const paragraphs = paragraphsOf(bytes).filter((one) => liveText(one).trim() && !/header|footer|box/.test(one.place));
  const whole = bare(paragraphs.map(liveText).join(""));
  const taken: [number, number][] = [];
  const edits: DocxEdit[] = [];
  for (let attempt = 0; attempt < attempts && paragraphs.length > 0; attempt++) {
    const edit = randomEdit(paragraphs, random);
    const start = whole.indexOf(bare(edit.oldText));
    const end = start + bare(edit.oldText).length;
    if (whole.lastIndexOf(bare(edit.oldText)) !== start || taken.some(([from, to]) => start <= to && end >= from))
      continue;
    // The reference to a deleted paragraph's note takes the note with it.
    if (
      !edit.newText.trim() &&
      paragraphs.some((one) => one.inlines.some(({ note }) => note) && liveText(one).trim() === edit.oldText)
    )
      continue;
    try {
      editDocx(bytes, [edit], OPTIONS);
      taken.push([start, end]);
      edits.push(edit);
    } catch (error) {
      if (!(error instanceof DocumentError) || !/more than once|no wording|control|would join/.test(error.message))
        throw error;
    }
  }
  return edits;
}

/** The order of children that Word insists on, and the places where it refuses markup. */
function expectValid(element: XmlElement, isDeleted = false): void {
  const names = element.elements().map(({ name }) => name);
  const order = (...last: string[]): void => {
    const present = last.filter((name) => names.includes(name));
    expect(names.slice(names.length - present.length)).toEqual(present);
  };
  const properties = `${element.name}Pr`;
  if (/^w:(?:p|r|tc)$/.test(element.name) && names.lastIndexOf(properties) > 0)
    expect.fail(`${properties} is not first`);
  if (element.name === "w:pPr") order("w:rPr", "w:sectPr", "w:pPrChange");
  if (element.name === "w:rPr" && names.includes("w:del"))
    expect(names.indexOf("w:del")).toBe(names.indexOf("w:ins") + 1);
  if (element.name === (isDeleted ? "w:t" : "w:delText")) expect.fail(`${element.name} is out of place`);
  if (/^w:(?:ins|del)$/.test(element.name)) expect(names.join()).not.toMatch(/w:(?:hyperlink|fldSimple|ins|p)\b/);
  for (const child of element.elements()) expectValid(child, isDeleted || element.name === "w:del");
}

/** Pandoc cannot see a deletion inside an insertion, so ours there are rejected before it reads the file. */
function withoutCounterDeletions(bytes: Uint8Array): Uint8Array {
  const ours = new RegExp(`<w:del [^>]*w:author="${OPTIONS.author}"[^>]*>(.*?)</w:del>`, "gs");
  return rewriteBody(bytes, (xml) =>
    xml.replace(/<w:(ins|moveTo) [^>]*[^/]>.*?<\/w:\1>/gs, (insertion) =>
      insertion.replace(ours, (_, runs: string) => runs.replaceAll("w:delText", "w:t")),
    ),
  );
}

function judge(context: TestContext, original: Uint8Array, edits: DocxEdit[]): Uint8Array {
  const { bytes } = editDocx(original, edits, OPTIONS);
  const before = signsOf(context, original);
  expect(described(without(signsOf(context, withoutCounterDeletions(bytes)), "insertion", OPTIONS.author))).toEqual(
    described(before),
  );

  const accepted = (docx: Uint8Array): string =>
    bare(
      signsOf(context, docx, "accept")
        .map(({ sign }) => sign)
        .join(""),
    );
  const live = bare(before.flatMap(({ sign, changes }) => (changes.join().includes("deletion") ? [] : sign)).join(""));
  const wanted = edits.reduce((text, { oldText, newText }) => text.replace(bare(oldText), () => bare(newText)), live);
  expect(accepted(bytes).split(/(?<=\.)/)).toEqual(wanted.split(/(?<=\.)/));

  const [old, now] = [unzipSync(original), unzipSync(bytes)];
  const mayChange = /^word\/(?:document|comments|footnotes|endnotes)\.xml$|document\.xml\.rels$|^\[Content_Types/;
  for (const [path, content] of Object.entries(old)) {
    if (!mayChange.test(path)) expect(Buffer.from(content).equals(now[path] ?? new Uint8Array()), path).toBe(true);
  }
  expectValid(parseXml(partOf(bytes), "edited"));
  return bytes;
}

function expectOpens(context: TestContext, results: { bytes: Uint8Array }[]): void {
  const texts = libreOfficeTexts(
    context,
    results.map(({ bytes }) => bytes),
  );
  for (const [index, { bytes }] of results.entries()) {
    // Its text export leaves notes out.
    const added = paragraphsOf(bytes).flatMap((one) =>
      /note/.test(one.place) ? [] : (/^Added .*/.exec(liveText(one)) ?? []),
    );
    expect(texts[index]?.trim()).not.toBe("");
    for (const line of added) expect(texts[index]).toContain(line);
  }
}

test("by pandoc's reading of random contracts, rejecting gives the original and accepting gives the request", async (context) => {
  const results: { bytes: Uint8Array; edits: DocxEdit[] }[] = [];
  await fc.assert(
    fc.property(NUMBERS, (numbers) => {
      const random = randomFrom(numbers);
      const original = randomContract(random);
      const edits = editsOf(original, random, 14);
      results.push({ bytes: judge(context, original, edits), edits });
    }),
    { seed: SEED, numRuns: 20, endOnFailure: true },
  );
  expect(results.flatMap(({ edits }) => edits).length).toBeGreaterThan(100);
  expectOpens(context, results);
});

test("the same holds for the corpus's contracts and tracked samples, and LibreOffice opens each result", async (context) => {
  const samples = corpusFiles(context, "formats").filter(({ name }) =>
    /adeu|docxodus|track_changes|notes|RA001/.test(name),
  );
  const files = [...corpusFiles(context, "contracts"), ...samples];
  const streams = await fc.sample(NUMBERS, { seed: SEED, numRuns: files.length });
  const results = files.flatMap(({ bytes }, index) => {
    const edits = editsOf(bytes, randomFrom(streams[index] ?? []), 12);
    return edits.length > 0 ? [{ bytes: judge(context, bytes, edits), edits }] : [];
  });
  expect(results.flatMap(({ edits }) => edits).length).toBeGreaterThan(80);
  expectOpens(context, results);
});
