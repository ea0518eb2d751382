import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { createCanvas } from "@napi-rs/canvas";
import Tesseract from "tesseract.js";
import { loadPdfjs, type PdfPage } from "./pdfjs.ts";

const DOTS_PER_INCH = 250;
const MAX_PIXELS = 12_000_000;
/** Tesseract's mean confidence, out of 100. Clean print scores about 90, and a page on its side under 50. */
const SURE = 65;

export interface Recognition {
  lines: string[];
  sure: boolean;
}

/** Reads pages from their picture, in English. The engine starts at the first page that is not blank. */
export class Ocr {
  #engine: Promise<Tesseract.Worker> | undefined;

  /** Undefined for a blank page. */
  async read(page: PdfPage): Promise<Recognition | undefined> {
    let best = { text: "", confidence: -1 };
    // Scanners often save a sheet sideways or upside down without saying so.
    for (const turn of [0, 90, 270, 180]) {
      const picture = await render(page, turn);
      if (!picture) return undefined;
      this.#engine ??= startEngine();
      const { data } = await (await this.#engine).recognize(picture);
      if (data.text.trim() && data.confidence > best.confidence) best = data;
      if (best.confidence >= SURE) break;
    }
    return { lines: best.text.split("\n").filter((line) => line.trim()), sure: best.confidence >= SURE };
  }

  async close(): Promise<void> {
    await (await this.#engine)?.terminate();
  }
}

async function startEngine(): Promise<Tesseract.Worker> {
  const data = dirname(createRequire(import.meta.url).resolve("@tesseract.js-data/eng/package.json"));
  const engine = await new Promise<Tesseract.Worker>((resolve, reject) => {
    // Without `langPath` it downloads, without `cacheMethod` it writes to disk, and without `errorHandler` it hangs.
    const options = { langPath: join(data, "4.0.0_best_int"), cacheMethod: "none", errorHandler: reject };
    Tesseract.createWorker("eng", Tesseract.OEM.LSTM_ONLY, options).then(resolve, reject);
  });
  await engine.setParameters({
    tessedit_pageseg_mode: Tesseract.PSM.AUTO,
    user_defined_dpi: String(DOTS_PER_INCH),
    debug_file: "/dev/null",
  });
  return engine;
}

/** The page as a greyscale PGM picture, which needs no packing. Undefined when it is all one shade. */
async function render(page: PdfPage, turn: number): Promise<Buffer | undefined> {
  const points = page.getViewport({ scale: 1 });
  const scale = Math.min(DOTS_PER_INCH / 72, Math.sqrt(MAX_PIXELS / (points.width * points.height)));
  const viewport = page.getViewport({ scale, rotation: (page.rotate + turn) % 360 });
  const [width, height] = [Math.ceil(viewport.width), Math.ceil(viewport.height)];
  const canvas = createCanvas(width, height);
  const annotationMode = (await loadPdfjs()).AnnotationMode.DISABLE;
  await page.render({ canvas: canvas as unknown as HTMLCanvasElement, viewport, annotationMode }).promise;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  const grey = Buffer.alloc(width * height);
  let inked = false;
  for (let pixel = 0, at = 0; pixel < grey.length; pixel++, at += 4) {
    grey[pixel] = ((data[at] ?? 0) + 2 * (data[at + 1] ?? 0) + (data[at + 2] ?? 0)) >> 2;
    inked ||= grey[pixel] !== grey[0];
  }
  return inked ? Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), grey]) : undefined;
}
