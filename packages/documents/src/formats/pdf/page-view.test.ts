import { createCanvas, loadImage } from "@napi-rs/canvas";
import { expect, test } from "vitest";
import { renderPage } from "../../index.ts";
import { at, pdfOf, pdfWith, pictureOf } from "../../test-support/pdf-sample.ts";

const options = { name: "Sample" };

/** The share of the page's dark pixels that lie inside the boxes of its words. */
async function inkInBoxes({ png, scale, words }) {
  const image = await loadImage(Buffer.from(png));
  const pen = createCanvas(image.width, image.height).getContext("2d");
  const ink = () =>
    pen.getImageData(0, 0, image.width, image.height).data.filter((value, at) => at % 4 === 0 && value < 128).length;
  pen.drawImage(image, 0, 0);
  const all = ink();
  pen.fillStyle = "white";
  for (const [left, top, right, bottom] of words.map(({ box }) => box.map((value) => value * scale))) {
    pen.fillRect(left - 1, top - 1, right - left + 2, bottom - top + 2);
  }
  return 1 - ink() / all;
}

test.for(["", "/Rotate 90 /CropBox [50 400 400 750]", "/Rotate 180", "/Rotate 270"])(
  "each word's box lies on its ink, on a page with %j",
  async (entries) => {
    const content = `${at(72, 680, "is due.")}${at(72, 700, "The rent")} 1 g ${at(72, 600, "unseen")}`;
    const page = await renderPage(pdfOf({ content: "" }, { content, entries }), 2, 2, options);
    expect(page.words.map(({ text }) => text)).toEqual(["The", "rent", "is", "due."]);
    expect(page.pageCount).toBe(2);
    expect(await inkInBoxes(page)).toBeGreaterThan(0.99);
  },
);

test("a picture on its side has its words where they show", async () => {
  const png = pictureOf({ words: "The Seller delivers the goods.", sideways: true }).toBuffer("image/png");
  const page = await renderPage(png, 1, 1, options);
  expect(page.words.map(({ text }) => text).join(" ")).toBe("The Seller delivers the goods.");
  expect(await inkInBoxes(page)).toBeGreaterThan(0.99);
  expect((await renderPage(png, 1, 1, { ...options, ocr: false })).words).toEqual([]);
});

test("a vast scale is cut down, and a page that is not there gives nothing", async () => {
  const file = pdfOf({ content: at(72, 700, "Rent") });
  expect((await renderPage(file, 1, 1000, options)).scale).toBeLessThan(6);
  for (const number of [0, 2, 1.5]) expect(await renderPage(file, number, 1, options)).toBeUndefined();
  await expect(renderPage(Buffer.from("No PDF"), 1, 1, options)).rejects.toMatchObject({ code: "file_damaged" });
});

test("a file's script does not run", async () => {
  const script = "<< /S /JavaScript /JS (this.getField('Fee').value = '999';) >>";
  const field = "<< /Subtype /Widget /FT /Tx /T (Fee) /V (100) /Rect [72 696 220 712] >>";
  const fileWith = (action) =>
    pdfWith(() => ({
      catalog: `/OpenAction ${action}`,
      pages: [{ content: "", annotations: [field], entries: `/AA << /O ${action} >>` }],
    }));
  const [hostile, plain] = await Promise.all(
    [script, "null"].map((action) => renderPage(fileWith(action), 1, 1, options)),
  );
  expect(hostile.png).toEqual(plain.png);
  expect(plain.png).not.toEqual((await renderPage(pdfOf({ content: "" }), 1, 1, options)).png);
});
