import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { needProgram, scratchFolder } from "../../../../../test/support/environment.ts";
import { renderPage } from "../../index.ts";
import { at, outputOf, pdfOf, pictureOf } from "../../test-support/pdf-sample.ts";
import { extract, refusalOf } from "../../test-support/samples.ts";

const WORDS = "The Seller delivers the goods.";
const png = () => pictureOf({ words: WORDS }).toBuffer("image/png");
const jpeg = () => pictureOf({ words: WORDS }).toBuffer("image/jpeg");

/** A TIFF of one page for each line, as libtiff's own programs write it. */
function tiffOf(context, lines, drawing, packing) {
  const folder = scratchFolder();
  const pages = lines.map((line, index) => {
    const file = pdfOf({ content: at(20, 40, line), entries: "/CropBox [0 0 220 80]" });
    outputOf(
      context,
      "pdftoppm",
      file,
      "-tiff",
      "-cropbox",
      "-singlefile",
      ...drawing,
      "FILE",
      join(folder, `${index}`),
    );
    return `${index}.tif`;
  });
  execFileSync(needProgram(context, "tiffcp"), [...packing, ...pages, "all.tif"], { cwd: folder });
  return readFileSync(join(folder, "all.tif"));
}

test.for([
  ["PNG", png],
  ["JPEG", jpeg],
])("a %s is read by OCR", async ([, picture]) => {
  expect(await extract(picture())).toMatchObject({ format: "picture", text: `[page 1, read by OCR]\n${WORDS}\n` });
});

test.for([
  ["a fax", ["-mono", "-rx", "400", "-ry", "200"], ["-c", "g4", "-f", "lsb2msb"]],
  ["colour", ["-r", "250"], ["-c", "lzw", "-B"]],
  ["JPEG", ["-r", "250"], ["-c", "jpeg", "-r", "16"]],
])("every page of a TIFF in %s is read", async ([, drawing, packing], context) => {
  const file = tiffOf(context, [WORDS, "The Buyer pays the price."], drawing, packing);
  expect((await extract(file)).text).toBe(
    `[page 1, read by OCR]\n${WORDS}\n[page 2, read by OCR]\nThe Buyer pays the price.\n`,
  );
  const { pageCount, size } = await renderPage(file, 2, 1, { name: "Fax", ocr: false });
  expect([pageCount, size[0] / size[1]]).toEqual([2, expect.closeTo(220 / 80, 1)]);
});

test("a photograph is shown the way up that its camera noted", async () => {
  const exif = Buffer.from(
    "ffe10022457869660000" + "4d4d002a00000008" + "0001011200030000000100060000" + "00000000",
    "hex",
  );
  const plain = pictureOf({ words: WORDS, sideways: true }).toBuffer("image/jpeg");
  const { words } = await renderPage(Buffer.concat([plain.subarray(0, 2), exif, plain.subarray(2)]), 1, 1, {
    name: "Photo",
  });
  expect(words.at(-1).box[0] - words[0].box[0]).toBeGreaterThan(200);
});

test("a picture that is cut, vast or of a rare kind is refused with its cause", async (context) => {
  const vast = png();
  vast.writeUInt32BE(2 ** 20, 16);
  const ring = Buffer.from("49492a0008000000" + "0000" + "08000000", "hex");
  const tiled = tiffOf(context, [WORDS], [], ["-t"]);
  const files = [png().subarray(0, 2000), jpeg().subarray(0, 4000), vast, ring, tiled];
  const codes = [];
  for (const file of files) codes.push((await refusalOf(file)).code);
  expect(codes).toEqual(["file_damaged", "file_damaged", "file_bomb", "file_bomb", "unsupported_format"]);
});
