// Cameras and editors store names, places and thumbnails of the uncropped picture beside its pixels.
import { pictureKindOf } from "../../../formats/detect.ts";

/** The chunks that say how a PNG looks. */
const PNG_CHUNKS = new Set(["IHDR", "PLTE", "IDAT", "IEND", "tRNS", "gAMA", "cHRM", "sRGB", "sBIT", "bKGD", "pHYs"]);
const JPEG = { scan: 0xda, end: 0xd9, comment: 0xfe, jfif: 0xe0, adobe: 0xee };
const JFIF_BYTES = 18;

/** A PNG or JPEG with its pixels alone. Undefined for any other picture, and for one that is broken. */
export function withoutPictureData(bytes: Uint8Array): Uint8Array | undefined {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const kind = pictureKindOf(file);
  return kind === "png" ? barePng(file) : kind === "jpeg" ? bareJpeg(file) : undefined;
}

function barePng(file: Buffer): Buffer | undefined {
  const kept = [file.subarray(0, 8)];
  for (let at = 8; at + 12 <= file.length; ) {
    const [type, end] = [file.toString("latin1", at + 4, at + 8), at + 12 + file.readUInt32BE(at)];
    if (PNG_CHUNKS.has(type)) kept.push(file.subarray(at, end));
    if (type === "IEND") return Buffer.concat(kept);
    at = end;
  }
  return undefined;
}

function bareJpeg(file: Buffer): Buffer | undefined {
  const kept = [file.subarray(0, 2)];
  for (let at = 2; file[at] === 0xff; ) {
    const marker = file[at + 1] ?? 0;
    if (marker === JPEG.end) return Buffer.concat([...kept, file.subarray(at, at + 2)]);
    if (at + 4 > file.length) break;
    let end = marker === 0xff ? at + 1 : at + 2 + file.readUInt16BE(at + 2);
    // Packed pixels run to the next marker that is neither an escaped byte nor a restart.
    const isMarker = (next = 0): boolean => next !== 0 && (next < 0xd0 || next > 0xd7);
    while (marker === JPEG.scan && end < file.length && !(file[end] === 0xff && isMarker(file[end + 1]))) end++;
    const isData = marker === JPEG.comment || (marker > JPEG.jfif && marker <= 0xef && marker !== JPEG.adobe);
    // The opening segment is longer than this only when it holds a thumbnail.
    const hasThumbnail = marker === JPEG.jfif && end - at > JFIF_BYTES;
    if (!isData && !hasThumbnail) kept.push(file.subarray(at, end));
    at = end;
  }
  return undefined;
}
