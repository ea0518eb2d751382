// Reads words from the picture of a page, with Tesseract. English data is installed; the user may have other data.

import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import type Tesseract from "tesseract.js";
import { ocrDataFolder } from "../reader.ts";
import { invert, type Matrix, median, moveRect, multiply, quarterTurns, type Rect } from "./geometry.ts";
import { drawWithout, type PdfPage, type Pixels, scaleWithin, viewMatrix } from "./page.ts";

/** The commonest words of languages in the Latin alphabet, by Tesseract's names. English data reads them well enough. */
const COMMON_WORDS: Record<string, string> = {
  eng: "the of and to shall is any by with that this for be or",
  deu: "der die das und ist nicht mit von dem den des eine ein wird zu im auf oder bei sind werden zum einer muss",
  fra: "le la les des et est une du dans pour par sur qui que au aux ou sont pas ce cette sera",
  spa: "el la los las del y en que por para con una su se al es este sus como",
  ita: "il di che della del per con una sono non dei delle nel alla gli le si essere dal",
  por: "os do da dos das que em para com uma ao pelo pela ou por ser se nos este",
  nld: "het een van en dat niet met voor zijn wordt op aan te bij door deze worden zal",
  swe: "och att som av med till inte ska den det har eller ett om skall enligt",
  dan: "og af til med ikke skal den det som har eller er fra ved efter",
  pol: "nie jest przez oraz lub na od dla ze po przy jego tym umowy strony",
  ces: "se na je ve nebo pro podle jsou ze po od jako smlouvy strany",
  tur: "ve bir bu ile veya olarak olan her gibi kadar taraf sonra",
};

/** The language of a recognised text, when its words clearly show one other than English. */
function foreignLanguageOf(text: string): string | undefined {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  const scores = Object.entries(COMMON_WORDS).map(([language, list]) => {
    const common = new Set(list.split(" "));
    const found = words.filter((word) => common.has(word));
    return { language, count: found.length, kinds: new Set(found).size };
  });
  // Where English stands beside another language, the other's data reads both.
  const [best] = scores.filter(({ language }) => language !== "eng").sort((a, b) => b.count - a.count);
  const english = scores[0]?.count ?? 0;
  return best && best.kinds >= 3 && best.count >= Math.max(0.07 * words.length, english / 2)
    ? best.language
    : undefined;
}

const DOTS_PER_INCH = 250;
const MAX_PIXELS = 12_000_000;
/** Tesseract's mean confidence, out of 100. Clean print scores about 90, and a page on its side under 50. */
const MIN_CONFIDENCE = 65;
/** How many of the user's languages are tried on a page that English data cannot read at all. */
const MAX_GUESSES = 4;

/** A word on the page when that has been turned upright. */
export interface OcrWord extends Rect {
  text: string;
  y: number;
  size: number;
  startsLine: boolean;
}

export interface Recognition {
  words: OcrWord[];
  /** The quarter turns anticlockwise that make the page upright. */
  turns: number;
  state: "ocr" | "poor_ocr" | "other_language";
}

/** An engine starts at the first picture that is not blank. */
export class Ocr {
  readonly #engines = new Map<string, Promise<Tesseract.Worker>>();
  readonly #folder = ocrDataFolder();
  /** The language of the last page, which the next one probably shares. */
  #language = "eng";
  /** Without their text, the pages of a letterhead all look alike, and are read once. */
  readonly #known = new Map<string, Recognition>();

  /**
   * Reads `region` as it looks without the `ignored` objects. Undefined when it is all one shade. With `givenTurns` it is
   * a picture among text, and is read only that way up, and only if it looks like print.
   */
  async read(page: PdfPage, region: Rect, ignored: number[], givenTurns?: number): Promise<Recognition | undefined> {
    const scale = scaleWithin(region, DOTS_PER_INCH / 72, MAX_PIXELS);
    const pictures = new Map<number, Grey>();
    const pictureAt = (turns: number): Grey => {
      const picture = pictures.get(turns) ?? toGrey(drawWithout(page, ignored, { region, scale, turns }));
      pictures.set(turns, picture);
      return picture;
    };
    const first = pictureAt(givenTurns ?? 0);
    if (givenTurns === undefined ? isOneShade(first) : !looksLikePrint(first, scale)) return undefined;
    const key = createHash("sha256")
      .update(JSON.stringify([region.left, region.top, first.width]))
      .update(first.shades)
      .digest("hex");
    const known = this.#known.get(key);
    if (known) return known;
    const attempt = async (language: string, turns: number) => {
      const engine = await this.#engine(language);
      const { data } = await engine.recognize(asPgm(pictureAt(turns)), {}, { text: true, blocks: true });
      return { data, language, turns, confidence: data.text.trim() ? data.confidence : -1 };
    };
    let best = await attempt(this.#language, givenTurns ?? 0);
    const installed = this.#installed();
    const others = ["eng", ...installed].filter((language) => language !== this.#language).slice(0, MAX_GUESSES);
    // Scanners often save a sheet sideways or upside down without saying so.
    const guesses = [
      ...(givenTurns === undefined ? [3, 1, 2] : []).map((turns) => [this.#language, turns] as const),
      ...others.map((one) => [one, givenTurns ?? 0] as const),
    ];
    for (const [language, turns] of guesses) {
      if (best.confidence >= MIN_CONFIDENCE) break;
      const next = await attempt(language, turns);
      if (next.confidence > best.confidence) best = next;
    }
    const wanted = foreignLanguageOf(best.data.text) ?? best.language;
    if (wanted !== best.language && installed.includes(wanted)) best = await attempt(wanted, best.turns);
    if (best.confidence >= MIN_CONFIDENCE) this.#language = best.language;
    const { turns } = best;
    const toDisplay = invert(viewMatrix(page, { region, scale, turns }));
    const words = recognisedWords(best.data, multiply(toDisplay, quarterTurns(turns, page.width, page.height)), scale);
    const state = wanted !== best.language ? "other_language" : best.confidence >= MIN_CONFIDENCE ? "ocr" : "poor_ocr";
    this.#known.set(key, { words, turns, state });
    return this.#known.get(key);
  }

  async close(): Promise<void> {
    for (const engine of this.#engines.values()) await (await engine.catch(() => undefined))?.terminate();
  }

  /** The languages other than English in the user's folder. One that is missing has none. */
  #installed(): string[] {
    try {
      const files = this.#folder ? readdirSync(this.#folder) : [];
      return files.flatMap((file) => /^(?!eng|osd|equ)([a-z_]+)\.traineddata$/.exec(file)?.[1] ?? []);
    } catch {
      return [];
    }
  }

  #engine(language: string): Promise<Tesseract.Worker> {
    const engine = this.#engines.get(language) ?? startEngine(language, language === "eng" ? undefined : this.#folder);
    this.#engines.set(language, engine);
    return engine;
  }
}

async function startEngine(language: string, folder: string | undefined): Promise<Tesseract.Worker> {
  const { default: tesseract } = await import("tesseract.js");
  const english = dirname(createRequire(import.meta.url).resolve("@tesseract.js-data/eng/package.json"));
  // An absolute path is never taken for an address.
  const langPath = folder ? resolve(folder) : join(english, "4.0.0_best_int");
  const engine = await new Promise<Tesseract.Worker>((done, reject) => {
    // Without `langPath` it downloads, without `cacheMethod` it writes to disk, and without `errorHandler` it hangs.
    const options = { langPath, gzip: !folder, cacheMethod: "none", errorHandler: reject };
    tesseract.createWorker(language, tesseract.OEM.LSTM_ONLY, options).then(done, reject);
  });
  await engine.setParameters({
    tessedit_pageseg_mode: tesseract.PSM.AUTO,
    user_defined_dpi: String(DOTS_PER_INCH),
    debug_file: "/dev/null",
  });
  return engine;
}

interface Grey {
  width: number;
  height: number;
  shades: Buffer;
}

function toGrey({ width, height, data }: Pixels): Grey {
  const shades = Buffer.alloc(width * height);
  for (let pixel = 0, at = 0; pixel < shades.length; pixel++, at += 4) {
    shades[pixel] = ((data[at] ?? 0) + 2 * (data[at + 1] ?? 0) + (data[at + 2] ?? 0)) >> 2;
  }
  return { width, height, shades };
}

/** PGM is a format that needs no packing. */
function asPgm({ width, height, shades }: Grey): Buffer {
  return Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), shades]);
}

function isOneShade({ shades }: Grey): boolean {
  return shades.subarray(1).equals(shades.subarray(0, -1));
}

/** Print is bands of many short strokes on light paper. A photograph, a chart or a logo would only give noise. */
function looksLikePrint({ width, height, shades }: Grey, scale: number): boolean {
  const paper = median(Array.from({ length: 999 }, (_, index) => shades[(index * 7919 * 31) % shades.length] ?? 0));
  let [allInk, inkInLines, bandInk, bandRows] = [0, 0, 0, 0];
  for (let row = 0; row <= height; row++) {
    let [ink, strokes, wasInk] = [0, 0, false];
    for (const shade of shades.subarray(row * width, (row + 1) * width)) {
      const isInk = shade < paper - 70;
      if (isInk) ink++;
      if (isInk && !wasInk) strokes++;
      wasInk = isInk;
    }
    allInk += ink;
    if (strokes >= 12 && ink < 5 * scale * strokes) [bandInk, bandRows] = [bandInk + ink, bandRows + 1];
    else {
      if (bandRows > 2 * scale && bandRows < 25 * scale) inkInLines += bandInk;
      [bandInk, bandRows] = [0, 0];
    }
  }
  return paper > 150 && inkInLines > 0.4 * allInk;
}

function recognisedWords({ blocks }: Tesseract.Page, toUpright: Matrix, scale: number): OcrWord[] {
  const lines = (blocks ?? []).flatMap(({ paragraphs }) => paragraphs.flatMap((paragraph) => paragraph.lines));
  const usual = median(lines.map(({ rowAttributes }) => rowAttributes.rowHeight));
  return lines.flatMap(({ words, baseline, rowAttributes: { rowHeight } }) => {
    // Measured heights waver, and a change of size would start a paragraph.
    const size = (Math.abs(rowHeight - usual) < 0.3 * usual ? usual : rowHeight) / scale || 10;
    const middle = (baseline.y0 + baseline.y1) / 2;
    const y = moveRect(toUpright, { left: 0, top: middle, right: 0, bottom: middle }).top;
    return words
      .filter(({ text }) => text.trim())
      .map(({ text, bbox }, index) => {
        const rect = moveRect(toUpright, { left: bbox.x0, top: bbox.y0, right: bbox.x1, bottom: bbox.y1 });
        return { ...rect, text, y, size, startsLine: index === 0 };
      });
  });
}
