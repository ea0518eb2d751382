import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { type Canvas, createCanvas } from "@napi-rs/canvas";
import type { TestContext } from "vitest";
import { needProgram, scratchFolder } from "../../../../test/support/environment.ts";

export interface PdfPageSample {
  /** Drawing operators, or a stream that is already deflated. */
  content: string | Buffer;
  /** Annotation dictionaries, or references to them. */
  annotations?: string[];
  /** Words that exist only as a picture over the whole page. */
  scan?: { words: string; sideways?: boolean };
  /** More entries of the page's dictionary. */
  entries?: string;
}

/** Adds objects to the file, and gives their references. */
export interface PdfParts {
  add(body: string): string;
  stream(entries: string, content: string | Buffer): string;
}

const SCAN_PIXELS = 900;

/** The operators that print one line in 10 points. The fonts are F (Helvetica), B (bold), C (Courier) and Z (dingbats). */
export function at(x: number, y: number, text: string, font = "F"): string {
  return `BT /${font} 10 Tf ${x} ${y} Td (${text.replace(/[()]/g, "\\$&")}) Tj ET\n`;
}

/** The operators for each of these lines, one under another. */
export function column(x: number, y: number, lines: string[]): string[] {
  return lines.map((line, index) => at(x, y - 12 * index, line));
}

export function pdfOf(...pages: PdfPageSample[]): Buffer {
  return pdfWith(() => ({ pages }));
}

/** `describe` may add objects of its own, and name them in more entries of the catalog and the trailer. */
export function pdfWith(
  describe: (parts: PdfParts) => { pages: PdfPageSample[]; catalog?: string; trailer?: string },
): Buffer {
  const objects = ["", ""];
  const add = (body: string): string => `${objects.push(body)} 0 R`;
  const stream = (entries: string, content: string | Buffer): string => {
    const packed = typeof content === "string" ? deflateSync(Buffer.from(content, "latin1")) : content;
    return add(
      `<< ${entries} /Filter /FlateDecode /Length ${packed.length} >>\nstream\n${packed.toString("latin1")}\nendstream`,
    );
  };
  const { pages, catalog = "", trailer: more = "" } = describe({ add, stream });
  const encoding = "/Encoding << /BaseEncoding /WinAnsiEncoding /Differences [1 /fi /uni200B] >>";
  const faces = { F: `Helvetica ${encoding}`, B: "Helvetica-Bold", C: "Courier", Z: "ZapfDingbats" };
  const fonts = Object.entries(faces).map(
    ([key, face]) => `/${key} ${add(`<< /Type /Font /Subtype /Type1 /BaseFont /${face} >>`)}`,
  );
  const form = `/AcroForm << /Fields [] /DA (/F 10 Tf 0 g) /DR << /Font << ${fonts[0]} >> >> >>`;
  objects[0] = `<< /Type /Catalog /Pages 2 0 R ${catalog.includes("/AcroForm") ? "" : form} ${catalog} >>`;
  const kids = pages.map(({ content, annotations = [], scan, entries = "" }) => {
    const image = `/Subtype /Image /Width ${SCAN_PIXELS} /Height ${SCAN_PIXELS} /ColorSpace /DeviceGray /BitsPerComponent 8`;
    const picture = scan ? `/XObject << /Scan ${stream(image, deflateSync(scanned(scan)))} >>` : "";
    const drawing = scan ? `q 300 0 0 300 0 0 cm /Scan Do Q\n${content}` : content;
    const contents = stream("", drawing);
    return add(
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 ${scan ? "300 300" : "612 792"}] /Contents ${contents}
      /Resources << /Font << ${fonts.join(" ")} >> ${picture} /ExtGState << /Half << /ca 0.4 >> >> >> ${entries}
      /Annots [${annotations.map((note) => (note.endsWith(" R") ? note : add(note))).join(" ")}] >>`,
    );
  });
  objects[1] = `<< /Type /Pages /Count ${kids.length} /Kids [${kids.join(" ")}] >>`;
  let file = "%PDF-1.7\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, body] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${body}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${more} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + trailer, "latin1");
}

/** A square sheet of paper with these lines on it. */
export function pictureOf({ words, sideways }: NonNullable<PdfPageSample["scan"]>): Canvas {
  const canvas = createCanvas(SCAN_PIXELS, SCAN_PIXELS);
  const pen = canvas.getContext("2d");
  pen.fillStyle = "white";
  pen.fillRect(0, 0, SCAN_PIXELS, SCAN_PIXELS);
  pen.fillStyle = "black";
  pen.font = "36px 'Liberation Sans', 'DejaVu Sans', Arial, sans-serif";
  if (sideways) pen.setTransform(0, -1, 1, 0, 0, SCAN_PIXELS);
  for (const [index, line] of words.split("\n").entries()) pen.fillText(line, 60, 300 + 50 * index);
  return canvas;
}

/** One byte for each pixel of that sheet. */
export function scanned(scan: NonNullable<PdfPageSample["scan"]>): Buffer {
  const { data } = pictureOf(scan).getContext("2d").getImageData(0, 0, SCAN_PIXELS, SCAN_PIXELS);
  return Buffer.from(data.filter((_, index) => index % 4 === 0));
}

export function printedByChromium(context: TestContext, html: string): Buffer {
  const folder = scratchFolder();
  writeFileSync(join(folder, "page.html"), `<!doctype html><meta charset="utf-8">${html}`);
  const flags = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--no-pdf-header-footer",
  ];
  const places = [`--user-data-dir=${folder}`, "--print-to-pdf=page.pdf", "page.html"];
  execFileSync(needProgram(context, "chromium"), [...flags, ...places], { cwd: folder, stdio: "ignore" });
  return readFileSync(join(folder, "page.pdf"));
}

/** What Tesseract's own program reads in a picture. */
export function readByTesseract(context: TestContext, picture: Uint8Array): string {
  const env = { ...process.env, OMP_THREAD_LIMIT: "1" };
  return execFileSync(needProgram(context, "tesseract"), ["-", "-"], { input: picture, env, stdio: "pipe" }).toString();
}

/** What Tesseract reads in the pictures that a PDF stores, whether or not a page shows them. */
export function inPicturesOf(context: TestContext, file: Uint8Array): string {
  const folder = scratchFolder();
  outputOf(context, "pdfimages", file, "FILE", join(folder, "picture"));
  return readdirSync(folder)
    .map((name) => readByTesseract(context, readFileSync(join(folder, name))))
    .join("");
}

/** What an independent program prints when it is given the file where `args` have FILE. */
export function outputOf(context: TestContext, program: string, file: Uint8Array, ...args: string[]): Buffer {
  const path = join(scratchFolder(), "file.pdf");
  writeFileSync(path, file);
  const own = args.map((arg) => (arg === "FILE" ? path : arg));
  return execFileSync(needProgram(context, program), own, { maxBuffer: 2 ** 28 });
}
