// A picture becomes the pages of a PDF in memory. From there it is read, shown and redacted as any scan is.
import tiff from "utif2";
import { savePdf, withEngine } from "../../containers/pdfium.ts";
import { type PicturePage, packPicture, writePicturePdf } from "../../containers/write-pdf.ts";
import { bomb, damaged, unsupported } from "../../errors.ts";
import { pictureKindOf } from "../detect.ts";

/** A page of A4 at 600 dots an inch has 35 million. */
const MAX_PIXELS = 64_000_000;
const MAX_TOTAL_PIXELS = 20_000_000_000;
const MAX_PAGES = 5000;
/** None, fax, LZW, JPEG, deflate and PackBits. The decoder would draw any other as a black page. */
const COMPRESSIONS = [1, 2, 3, 4, 5, 6, 7, 8, 32773, 32946];
/** White on black or the reverse, red-green-blue, a palette, and JPEG's colours. */
const COLOUR_MODELS = [0, 1, 2, 3, 6];
/** The quarter turns clockwise that each of Exif's orientations asks for. */
const TURNS: Record<number, number> = { 3: 2, 6: 1, 8: 3 };

/** With `onlyPage`, the other pages of a TIFF are left blank, which spares decoding them. */
export async function pictureToPdf(bytes: Uint8Array, name: string, onlyPage?: number): Promise<Buffer> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const kind = pictureKindOf(file);
  if (kind === "tiff") return writePicturePdf(tiffPages(file, name, onlyPage));
  // PDFium would draw as much of a cut file as there is, and report no error.
  const isWhole =
    kind === "png"
      ? file.includes("IEND")
      : file.lastIndexOf("\xff\xd9", -1, "latin1") > file.lastIndexOf("\xff\xda", -1, "latin1");
  if (!isWhole && (kind === "png" || !file.includes("ftyp"))) throw damaged(name, "it is cut short");
  if (kind === "png" && file.readUInt32BE(16) * file.readUInt32BE(20) > MAX_PIXELS) throw bomb(name);
  return withEngine(name, (engine) => {
    const { api, out } = engine;
    const document = api.FPDF_CreateNewDocument();
    const image = api.FPDFPageObj_NewImageObj(document);
    const load = kind === "png" ? api.EPDFImageObj_SetPng : api.EPDFImageObj_SetJpeg;
    const isLoaded = engine.lend(file, (data) => load(0, 0, image, data, file.length));
    if (!isLoaded || !api.FPDFImageObj_GetImagePixelSize(image, out, out + 4))
      throw damaged(name, "its picture is broken");
    const [across, down] = [engine.integer(0), engine.integer(1)];
    if (across * down === 0) throw damaged(name, "its picture is broken");
    const [width, height] = pageSize(across, down);
    const page = api.FPDFPage_New(document, 0, width, height);
    api.FPDFImageObj_SetMatrix(image, width, 0, 0, height, 0, 0);
    api.FPDFPage_InsertObject(page, image);
    api.FPDFPage_SetRotation(page, kind === "jpeg" ? cameraTurns(file) : 0);
    api.FPDFPage_GenerateContent(page);
    api.FPDF_ClosePage(page);
    const pdf = savePdf({ engine, api, document });
    api.FPDF_CloseDocument(document);
    return pdf;
  });
}

/** The resolution that a file states is often a default, so a large picture is taken to be as wide as a letter. */
function pageSize(width: number, height: number): [number, number] {
  const points = 72 / Math.max(96, Math.min(width, height) / 8.5);
  return [width * points, height * points];
}

/** A phone saves a photograph as its sensor lay, and notes which way is up in Exif, which is a small TIFF. */
function cameraTurns(file: Buffer): number {
  const start = file.subarray(0, 2 ** 16).indexOf("Exif\0\0");
  try {
    const exif = file.subarray(start + 6, start + 2 ** 16);
    return start < 0 || hasEndlessPages(exif) ? 0 : (TURNS[tagOf(tiff.decode(exif)[0] as tiff.IFD, 274)] ?? 0);
  } catch {
    return 0;
  }
}

function tagOf(page: tiff.IFD, tag: number, absent = 0): number {
  const [value = absent] = (page[`t${tag}`] ?? []) as (number | [number, number])[];
  return Array.isArray(value) ? value[0] / value[1] : value;
}

/** Each page names the next, and the decoder would follow a ring of them for ever. */
function hasEndlessPages(file: Buffer): boolean {
  const read = (at: number, size: number): number =>
    file[0] === 0x49 ? file.readUIntLE(at, size) : file.readUIntBE(at, size);
  let at = read(4, 4);
  for (let count = 0; at !== 0 && count < MAX_PAGES; count++) at = read(at + 2 + 12 * read(at, 2), 4);
  return at !== 0;
}

function tiffPages(file: Buffer, name: string, onlyPage: number | undefined): PicturePage[] {
  if (hasEndlessPages(file)) throw bomb(name);
  // The lowest bit of tag 254 marks a thumbnail.
  const pages = tiff.decode(file).filter((page) => tagOf(page, 256) > 0 && (tagOf(page, 254) & 1) === 0);
  const sizes = pages.map((page) => tagOf(page, 256) * tagOf(page, 257));
  if (Math.max(...sizes) > MAX_PIXELS || sizes.reduce((sum, size) => sum + size, 0) > MAX_TOTAL_PIXELS)
    throw bomb(name);
  return pages.map((page, index) => {
    if (onlyPage !== undefined && onlyPage !== index + 1)
      return { size: [1, 1], picture: packPicture(1, 1, new Uint8Array(4)) };
    const isKnown = COMPRESSIONS.includes(tagOf(page, 259, 1)) && COLOUR_MODELS.includes(tagOf(page, 262));
    const isInPlanes = tagOf(page, 284) === 2 && tagOf(page, 277) > 1;
    if (!isKnown || isInPlanes || !page.t273) {
      throw unsupported(name, "a rare kind of TIFF picture", "Save it as PDF, PNG or JPEG and try again.");
    }
    const lengths = (page.t279 ?? []) as number[];
    if ((page.t273 as number[]).some((start, strip) => start + (lengths[strip] ?? 0) > file.length)) {
      throw damaged(name, "it is cut short");
    }
    const decoded = { ...page } as tiff.IFD;
    tiff.decodeImage(file, decoded);
    const { width, height } = decoded;
    // A fax has dots that are twice as tall as they are wide.
    const stretch = tagOf(page, 282) / tagOf(page, 283);
    const size = pageSize(width, height * (stretch > 0.2 && stretch < 5 ? stretch : 1));
    return { size, picture: packPicture(width, height, onWhite(tiff.toRGBA8(decoded))) };
  });
}

function onWhite(pixels: Uint8Array): Uint8Array {
  for (let at = 0; at < pixels.length; at += 4) if ((pixels[at + 3] as number) < 128) pixels.fill(255, at, at + 3);
  return pixels;
}
