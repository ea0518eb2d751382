import { type Pdf, withPdf } from "../../containers/pdfium.ts";
import { damaged, unsupported } from "../../errors.ts";
import type { Block, Document, Page } from "../../model/document.ts";
import { paragraphsIn } from "../../model/query.ts";
import type { ReadContext, ReadOptions } from "../reader.ts";
import { readAnnotations, withForm } from "./annotations.ts";
import { attachmentsOf, readPdfAttachment } from "./attachments.ts";
import { type Fragment, type Line, toLines } from "./fragments.ts";
import { invert, moveRect, quarterTurns } from "./geometry.ts";
import { mendHyphens } from "./hyphens.ts";
import { layOut, type Placed } from "./layout.ts";
import { Ocr } from "./ocr.ts";
import { loadPage, type PdfPage, wholePage } from "./page.ts";
import {
  type Direction,
  type PageContent,
  type PageOptions,
  type Picture,
  readPageContent,
  recognisedText,
} from "./page-content.ts";
import { linesAsParagraph, type PageContext } from "./paragraphs.ts";
import { findRunningLines, markOldPageNumbers, type RunningLines, takeLineNumbers } from "./running-lines.ts";
import { surveyPdf } from "./survey.ts";

const XFA_FULL = 2;
/** A narrower picture, in points, is only marked: it is seldom more than a logo or a signature. */
const MIN_READ_WIDTH = 200;

export async function readPdf(bytes: Uint8Array, options: ReadContext): Promise<Document> {
  const { name } = options;
  const { hasBrokenStream, hasLayerOff } = surveyPdf(bytes, name);
  const { contents, attachments } = await withPdf(bytes, name, async (pdf) => {
    refuseDynamicForm(pdf, name);
    return { contents: await readContents(pdf, options, { hasLayerOff }), attachments: attachmentsOf(pdf) };
  });
  const pages = layOutPages(contents);
  const hasDamage = hasBrokenStream || pages.some(({ state }) => state === "damaged");
  if (pages.length === 0 || (hasDamage && pages.every(({ blocks }) => blocks.length === 0))) {
    throw damaged(name, "none of its pages can be read");
  }
  mendHyphens(paragraphsIn(pages));
  const body: Block[] = hasDamage ? [{ kind: "unread", what: "damage" }, ...pages] : [...pages];
  for (const [index, file] of attachments.entries()) {
    const block = options.attach(file.name, () => readPdfAttachment(bytes, name, index));
    (pages[(file.page ?? 0) - 1]?.blocks ?? body).push(block);
  }
  return { format: "pdf", body, margins: [], threads: contents.flatMap(({ threads }) => threads) };
}

/** Such a form's only page asks the reader to wait while Adobe's program draws the real ones. */
export function refuseDynamicForm({ api, document, pageCount }: Pdf, name: string): void {
  const hasNoFields = api.FPDF_GetXFAPacketCount(document) > 0 && api.EPDFPage_GetAnnotCountRaw(document, 0) === 0;
  if (pageCount === 1 && (hasNoFields || api.FPDF_GetFormType(document) === XFA_FULL)) {
    throw unsupported(name, "a dynamic XFA form", "Print it to PDF from Adobe Reader and try again.");
  }
}

export interface ContentOptions extends PageOptions {
  /** Default: all of them. */
  pages?: number[];
  /**
   * `thorough` also reads the whole of each page with any picture or outlines, even if that has a text layer.
   * A list of pages has the whole of just those read.
   */
  ocr?: "never" | "usual" | "thorough" | number[];
}

export async function readContents(
  pdf: Pdf,
  { onProgress }: ReadOptions,
  reading: ContentOptions = {},
): Promise<PageContent[]> {
  const { pages = Array.from({ length: pdf.pageCount }, (_, index) => index + 1), ocr: effort = "usual" } = reading;
  const seen = new Set<string>();
  const contents = await withForm(pdf, (form) =>
    pages.map((number): PageContent => {
      const page = loadPage(pdf, number);
      if (!page) return damagedPage(number);
      const content = readPageContent(page, readAnnotations(page, form), reading);
      pdf.api.FPDF_ClosePage(page.handle);
      // A logo or letterhead is read or marked where it first stands.
      const pictures = content.pictures.filter(({ identity }) => content.needsOcr || !seen.has(identity));
      for (const { identity } of pictures) seen.add(identity);
      if (Array.isArray(effort)) content.needsOcr = effort.includes(number);
      else content.needsOcr ||= effort === "thorough" && content.hasArtwork;
      return { ...content, pictures, glyphs: reading.keepGlyphs ? content.glyphs : [] };
    }),
  );
  const scans = contents.filter(({ needsOcr, pictures }) =>
    effort === "usual" ? needsOcr || pictures.some(isWorthReading) : needsOcr && effort !== "never",
  );
  const ocr = new Ocr();
  try {
    for (const [done, content] of scans.entries()) {
      onProgress?.({ stage: "ocr", done, total: scans.length });
      const page = loadPage(pdf, content.number) as PdfPage;
      await recognise(ocr, page, content);
      pdf.api.FPDF_ClosePage(page.handle);
    }
  } finally {
    await ocr.close();
  }
  return contents;
}

function damagedPage(number: number): PageContent {
  const nothing = { directions: [], slanted: [], grids: [], pictures: [], threads: [], readObjects: [], glyphs: [] };
  return { number, size: [0, 0], state: "damaged", needsOcr: false, hasArtwork: false, ...nothing };
}

function isWorthReading(picture: Picture): boolean {
  return picture.right - picture.left >= MIN_READ_WIDTH;
}

async function recognise(ocr: Ocr, page: PdfPage, content: PageContent): Promise<void> {
  // Stamps are left out of the picture, since their own text is the exact one.
  const { readObjects } = readPageContent(page, []);
  if (!content.needsOcr) {
    for (const picture of content.pictures.filter(isWorthReading)) {
      picture.recognition = await ocr.read(page, picture, readObjects, content.directions[0]?.turns ?? 0);
    }
    return;
  }
  const recognition = await ocr.read(page, wholePage(page), readObjects);
  content.recognition = recognition;
  const [own, ...others] = content.directions as [Direction, ...Direction[]];
  if (recognition && recognition.words.length > 0) {
    const read = recognisedText(recognition, content.size);
    if (own.turns === read.turns) {
      const first = read.fragments.length + 1;
      read.fragments.push(...own.fragments.map((fragment) => ({ ...fragment, order: first + fragment.order })));
    } else {
      others.unshift(own);
      content.grids = [];
    }
    Object.assign(content, { state: recognition.state, directions: [read, ...others], pictures: [] });
  } else if (own.fragments.length === 0 && (recognition || content.pictures.length > 0)) {
    // A picture that cannot be decoded draws nothing, and must not pass for a blank page.
    Object.assign(content, { state: "no_text", pictures: [] });
  }
}

export function layOutPages(contents: PageContent[]): Page[] {
  const bodySize = commonestSize(contents.flatMap(({ directions }) => directions[0]?.fragments ?? []));
  const numbered = contents.map(({ directions: [main], grids }) => {
    const fragments = main?.fragments ?? [];
    return grids.length > 0 ? { rest: fragments, spare: [] } : takeLineNumbers(fragments);
  });
  const pageLines = contents.map(({ directions: [main], size, grids }, index) => ({
    lines: toLines(numbered[index]?.rest ?? []),
    height: (main?.turns ?? 0) % 2 ? size[0] : size[1],
    tables: grids,
  }));
  const running = findRunningLines(pageLines);
  markOldPageNumbers(pageLines);
  return contents.map((content, index) => {
    const { number, size, directions, slanted, grids, threads } = content;
    const [main, ...others] = directions;
    if (!main) return { kind: "page", number, state: "damaged", blocks: [] };
    const { rest = [], spare = [] } = numbered[index] ?? {};
    const { above, below } = running[index] as RunningLines;
    const context: PageContext = { number, bodySize, toDisplay: main.toDisplay };
    const asLayout = (line: Line): Block => linesAsParagraph([line], context, "layout");
    const taken = new Set([...above, ...below].flat());
    const body = rest.filter((fragment) => !taken.has(fragment));
    const pictures = content.pictures.map((picture) => placePicture(picture, content, context));
    const blocks = [
      ...above.map(asLayout),
      ...layOut(body, grids, pictures, context),
      ...spare.map((fragment) => asLayout([fragment])),
      ...below.map(asLayout),
      // Each direction is laid out alone, so that a watermark or a margin stamp cuts through no sentence.
      ...others.flatMap(({ fragments, toDisplay }) => layOut(fragments, [], [], { ...context, toDisplay })),
      ...slanted.map((line) => linesAsParagraph([[line]], { ...context, toDisplay: quarterTurns(0, ...size) })),
    ];
    const state = content.state ?? (blocks.length === 0 ? "blank" : undefined);
    const threadIds = threads.map(({ id }) => id);
    return { kind: "page", number, size, blocks, ...(state && { state }), ...(threads.length > 0 && { threadIds }) };
  });
}

function placePicture(picture: Picture, content: PageContent, context: PageContext): Placed {
  const rect = moveRect(invert(context.toDisplay), picture);
  const { recognition } = picture;
  // What OCR is unsure of in a photograph or a signature is noise, and would pass for wording.
  if (!recognition || recognition.state === "poor_ocr") return { ...rect, block: { kind: "unread", what: "picture" } };
  if (recognition.state === "other_language") content.state = recognition.state;
  const { fragments, toDisplay } = recognisedText(recognition, content.size);
  const blocks = layOut(fragments, [], [], { ...context, toDisplay });
  return { ...rect, block: { kind: "inset", what: "picture, read by OCR", blocks } };
}

function commonestSize(fragments: Fragment[]): number {
  const counts = new Map<number, number>();
  for (const { size, text } of fragments) {
    const rounded = Math.round(2 * size) / 2;
    counts.set(rounded, (counts.get(rounded) ?? 0) + text.length);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 10;
}
