import { constants, inflateRawSync, inflateSync } from "node:zlib";
import { bomb, damaged } from "../../errors.ts";

const MAX_STREAM_BYTES = 128 * 1024 * 1024;
const MAX_TOTAL_BYTES = 1024 * 1024 * 1024;
const DICTIONARY_REACH = 2048;
const LAYER_IS_OFF = /\/OFF\s*(?:\[\s*)?\d|\/(?:Base|View)State\s*\/OFF/;
const FLUSH_MARK = Buffer.from([0, 0, 0xff, 0xff]);

/** What the raw file shows and PDFium does not tell. */
export interface Survey {
  /** A stream does not unpack. PDFium reads such a stream as far as it can, and reports no error. */
  hasBrokenStream: boolean;
  /** PDFium gives the text of a layer that is switched off like any other. */
  hasLayerOff: boolean;
}

/** Walks a PDF's streams, and refuses a file that is cut short or is a bomb. */
export function surveyPdf(bytes: Uint8Array, name: string): Survey {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  // PDFium would rebuild a cut file from what is left, or show an earlier revision of it.
  const end = file.lastIndexOf("%%EOF");
  if (end < 0 || file.includes(" obj", end)) throw damaged(name, "it is cut short");
  const survey: Survey = { hasBrokenStream: false, hasLayerOff: switchesLayerOff(file) };
  let total = 0;
  for (const { dictionary, data } of streamsOf(file)) {
    if (/\/Subtype\s*\/Image\b|\/EmbeddedFile\b/.test(dictionary)) continue;
    const unpacked = unpack(dictionary, data, name);
    total += unpacked?.length ?? 0;
    if (total > MAX_TOTAL_BYTES) throw bomb(name);
    if (!unpacked) survey.hasBrokenStream = true;
    else if (dictionary.includes("/ObjStm")) survey.hasLayerOff ||= switchesLayerOff(unpacked);
  }
  // Under an owner password every stream is ciphertext, which says nothing about damage.
  survey.hasBrokenStream &&= !file.includes("/Encrypt");
  return survey;
}

/** Whether these unpacked objects of a PDF switch one of its layers off. */
export function switchesLayerOff(objects: Buffer): boolean {
  return objects.includes("/OFF") && LAYER_IS_OFF.test(objects.toString("latin1"));
}

function* streamsOf(file: Buffer): Generator<{ dictionary: string; data: Buffer }> {
  for (let at = file.indexOf("stream"); at >= 0; at = file.indexOf("stream", at + "stream".length)) {
    const before = file.toString("latin1", Math.max(0, at - DICTIONARY_REACH), at).trimEnd();
    if (!before.endsWith(">>")) continue;
    let start = at + "stream".length;
    if (file[start] === 0x0d) start++;
    if (file[start] === 0x0a) start++;
    at = file.indexOf("endstream", start);
    if (at < 0) return;
    yield { dictionary: before.slice(before.lastIndexOf(" obj") + 1), data: file.subarray(start, at) };
  }
}

/** Undefined for a stream that does not unpack. */
function unpack(dictionary: string, packed: Buffer, name: string): Buffer | undefined {
  const layers = /\/Filter\s*\[?((?:\s*\/Fl(?:ateDecode)?\b)+)/.exec(dictionary)?.[1]?.match(/\//g)?.length ?? 0;
  let data = packed;
  try {
    for (let layer = 0; layer < layers && data.length > 2; layer++) data = inflate(data);
    return data;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") throw bomb(name);
    return undefined;
  }
}

/** Some programs leave out the checksum, or flush the stream and never end it. Neither loses any text. */
function inflate(packed: Buffer): Buffer {
  const limit = { maxOutputLength: MAX_STREAM_BYTES };
  const whole = packed.subarray(0, packed.length - (packed.at(-1) === 0x0a ? 1 : 0) - (packed.at(-2) === 0x0d ? 1 : 0));
  if (whole.subarray(-4).equals(FLUSH_MARK))
    return inflateSync(whole, { ...limit, finishFlush: constants.Z_SYNC_FLUSH });
  try {
    return inflateSync(packed, limit);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "Z_BUF_ERROR") throw error;
    return inflateRawSync(packed.subarray(2), limit);
  }
}
