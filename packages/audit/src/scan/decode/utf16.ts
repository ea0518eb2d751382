// Finds stretches of UTF-16 among other bytes, and turns them into UTF-8.
import { type Decoder, join, NOTHING, Trace, tailOf } from "./piece.ts";

/** Typographic punctuation is weak evidence: in ASCII, any letter beside a space looks like it. */
const WEAK = 1;
const STRONG = 2;
/** Two unlikely units in a row may be one emoji. The third ends the stretch. */
const UNLIKELY_UNITS_TO_END = 3;

/** How much each UTF-16 unit suggests text: Latin letters and punctuation do, and whatever the documents use. */
export class UnitWeights {
  readonly weights = new Uint8Array(0x10000).fill(STRONG, 9, 14).fill(STRONG, 0x20, 0x180).fill(WEAK, 0x2000, 0x2070);

  learn(text: string): void {
    for (const character of new Set(text.match(/[^\0-\u017f\u2000-\u206f]/g))) {
      for (const form of [character, character.toLowerCase(), character.toUpperCase()]) {
        this.weights[form.charCodeAt(0)] = STRONG;
      }
    }
  }
}

const weightAt = (bytes: Buffer, index: number, weights: Uint8Array, low: number): number =>
  weights[(bytes[index + low] as number) | ((bytes[index + 1 - low] as number) << 8)] as number;

/** Where a stretch starts, with four likely units of which two are strong; or else where fewer than four are left. */
function findStart(bytes: Buffer, from: number, weights: Uint8Array, low: number): number {
  const end = bytes.length - 8;
  let index = from;
  while (index <= end) {
    let at = index + 6;
    let evidence = weightAt(bytes, at, weights, low);
    while (evidence !== 0 && at > index) {
      at -= 2;
      evidence *= weightAt(bytes, at, weights, low);
    }
    if (evidence >= STRONG * STRONG) break;
    index = at + 2;
  }
  return index;
}

/** Reads the units that start at even offsets, or at odd ones. */
export function utf16Decoder({ weights }: UnitWeights, bigEndian: boolean, odd: boolean): Decoder {
  const low = bigEndian ? 1 : 0;
  let held = odd ? { ...NOTHING, bytes: Buffer.of(0xff) } : NOTHING;
  let unlikely = UNLIKELY_UNITS_TO_END;
  return (piece) => {
    // Most pieces hold no UTF-16, and need not be copied to learn that.
    if (unlikely === UNLIKELY_UNITS_TO_END && piece.bytes.length > 64) {
      const seam = Buffer.concat([held.bytes, piece.bytes.subarray(0, 16)]);
      const start = findStart(piece.bytes, held.bytes.length % 2, weights, low);
      if (findStart(seam, 0, weights, low) + 8 > seam.length && start + 8 > piece.bytes.length) {
        held = tailOf(piece, start);
        return NOTHING;
      }
    }
    const input = join(held, piece);
    const { bytes } = input;
    const size = bytes.length;
    const trace = new Trace();
    const parts: Buffer[] = [];
    let length = 0;
    let index = 0;
    while (index + 2 <= size) {
      const opening = unlikely === UNLIKELY_UNITS_TO_END;
      if (opening) {
        index = findStart(bytes, index, weights, low);
        if (index + 8 > size) break;
        unlikely = 0;
      }
      const start = index;
      for (; index + 2 <= size && unlikely < UNLIKELY_UNITS_TO_END; index += 2) {
        unlikely = weightAt(bytes, index, weights, low) ? 0 : unlikely + 1;
      }
      const units = Buffer.from(bytes.subarray(start, index));
      const text = Buffer.from((opening ? "\0" : "") + (bigEndian ? units.swap16() : units).toString("utf16le"));
      parts.push(text);
      length += text.length;
      trace.add(start, Math.max(start, index - 2 * unlikely), length);
    }
    held = tailOf(input, index);
    return trace.piece(Buffer.concat(parts), input);
  };
}
