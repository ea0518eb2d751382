// Writes a PDF whose pages are pictures. It holds what it is given and nothing else: no properties, dates or history.
import { deflateSync } from "node:zlib";
import type { Box } from "../model/document.ts";

/** A picture that is packed for a PDF, so that many can be held at once. */
export interface PackedPicture {
  width: number;
  height: number;
  isGrey: boolean;
  data: Buffer;
}

/** A word that is not painted, by which the picture under it can be searched and copied. */
export interface LayerWord {
  text: string;
  /** Where its baseline starts and ends, in points from the top left corner of the page. */
  baseline: Box;
  size: number;
  /** A line is drawn through it, so that a program too can tell that it is struck. */
  isStruck?: boolean;
}

export interface PicturePage {
  /** In points. */
  size: [width: number, height: number];
  picture: PackedPicture;
  words?: LayerWord[];
}

/** Packs pixels of red, green, blue and one unused byte. Sixteen shades of each keep print sharp and the file small. */
export function packPicture(width: number, height: number, pixels: Uint8Array): PackedPicture {
  const shade = (at: number): number => (pixels[at] as number) >> 4;
  let isGrey = true;
  for (let at = 0; at < pixels.length && isGrey; at += 4)
    isGrey = shade(at) === shade(at + 1) && shade(at) === shade(at + 2);
  const parts = isGrey ? 1 : 3;
  const rowBytes = Math.ceil((width * parts) / 2);
  const rows = new Uint8Array(rowBytes * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0, half = 2 * y * rowBytes; x < width; x++) {
      for (let part = 0; part < parts; part++, half++) {
        (rows[half >> 1] as number) |= shade(4 * (y * width + x) + part) << (half & 1 ? 0 : 4);
      }
    }
  }
  return { width, height, isGrey, data: deflateSync(rows) };
}

export function writePicturePdf(pages: PicturePage[]): Buffer {
  const objects: Buffer[] = [Buffer.from("<< /Type /Catalog /Pages 2 0 R >>"), Buffer.alloc(0)];
  const add = (...parts: (string | Buffer)[]): string =>
    `${objects.push(Buffer.concat(parts.map((part) => Buffer.from(part))))} 0 R`;
  const stream = (entries: string, packed: Buffer): string =>
    add(`<< ${entries} /Filter /FlateDecode /Length ${packed.length} >>\nstream\n`, packed, "\nendstream");

  // The font has no shapes. Each character that the pages use gets the next code.
  const characters = [...new Set(pages.flatMap(({ words = [] }) => words.flatMap(({ text }) => [...text])))];
  const codes = new Map([" ", ...characters.sort()].map((character, index) => [character, hex(index + 1)]));
  const descriptor = add(
    "<< /Type /FontDescriptor /FontName /TextLayer /Flags 4 /FontBBox [0 -200 500 800] /ItalicAngle 0 /Ascent 800 /Descent -200 /CapHeight 700 /StemV 80 >>",
  );
  const glyphs = add(
    `<< /Type /Font /Subtype /CIDFontType2 /BaseFont /TextLayer /DW 500 /FontDescriptor ${descriptor} /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> >>`,
  );
  const font = add(
    `<< /Type /Font /Subtype /Type0 /BaseFont /TextLayer /Encoding /Identity-H /DescendantFonts [${glyphs}] /ToUnicode ${stream("", deflateSync(unicodeMap(codes)))} >>`,
  );
  const kids = pages.map(({ size: [width, height], picture, words = [] }) => {
    const colours = `/ColorSpace /Device${picture.isGrey ? "Gray" : "RGB"} /BitsPerComponent 4`;
    const image = stream(`/Subtype /Image /Width ${picture.width} /Height ${picture.height} ${colours}`, picture.data);
    const layer = words.map((word) => wordOperators(word, height, codes)).join("");
    const contents = stream(
      "",
      deflateSync(`q ${numbers(width, 0, 0, height, 0, 0)} cm /P Do Q\n3 Tr 0.3 w\n${layer}`),
    );
    const resources = `<< /XObject << /P ${image} >> /Font << /F ${font} >> >>`;
    return add(
      `<< /Type /Page /Parent 2 0 R /MediaBox [${numbers(0, 0, width, height)}] /Contents ${contents} /Resources ${resources} >>`,
    );
  });
  objects[1] = Buffer.from(`<< /Type /Pages /Count ${kids.length} /Kids [${kids.join(" ")}] >>`);

  const file = [Buffer.from("%PDF-1.5\n%\xe2\xe3\xcf\xd3\n", "latin1")];
  let length = file[0]?.length ?? 0;
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, body] of objects.entries()) {
    table += `${String(length).padStart(10, "0")} 00000 n \n`;
    const whole = Buffer.concat([Buffer.from(`${index + 1} 0 obj\n`), body, Buffer.from("\nendobj\n")]);
    file.push(whole);
    length += whole.length;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${length}\n%%EOF\n`;
  return Buffer.concat([...file, Buffer.from(table + trailer)]);
}

function wordOperators(
  { text, baseline, size, isStruck }: LayerWord,
  height: number,
  codes: Map<string, string>,
): string {
  const [x1, y1, x2, y2] = [baseline[0], height - baseline[1], baseline[2], height - baseline[3]];
  const length = Math.hypot(x2 - x1, y2 - y1) || 1;
  const [across, up] = [(x2 - x1) / length, (y2 - y1) / length];
  const stretch = (2 * length) / [...text.trimEnd()].length;
  const matrix = numbers(across * stretch, up * stretch, -up * size, across * size, x1, y1);
  const shown = `BT /F 1 Tf ${matrix} Tm <${Array.from(text, (character) => codes.get(character)).join("")}> Tj ET\n`;
  const [dx, dy] = [-0.3 * size * up, 0.3 * size * across];
  return isStruck ? `${shown}${numbers(x1 + dx, y1 + dy)} m ${numbers(x2 + dx, y2 + dy)} l S\n` : shown;
}

function unicodeMap(codes: Map<string, string>): string {
  const entries = [...codes].map(([character, code]) => {
    return `1 beginbfchar <${code}> <${Buffer.from(character, "utf16le").swap16().toString("hex")}> endbfchar\n`;
  });
  return `/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /TextLayer def /CMapType 2 def
1 begincodespacerange <0000> <ffff> endcodespacerange
${entries.join("")}endcmap CMapName currentdict /CMap defineresource pop end end`;
}

function hex(code: number): string {
  return code.toString(16).padStart(4, "0");
}

function numbers(...values: number[]): string {
  return values.map((value) => Number(value.toFixed(3))).join(" ");
}
