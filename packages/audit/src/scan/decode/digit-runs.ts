// Hex and base64. Where a run really starts is unknown, since a length byte or a label may be stuck to its front. So all
// runs are strung together, and the string is decoded once for each alignment.
import { type Decoder, join, NOTHING, type Piece, Trace, tailOf } from "./piece.ts";

const DIGIT = 1;
/** Does not end a run. */
const WRAP = 2;
/** Does not end a run when it follows a line break. */
const INDENT = 4;
/** A run of base64 must have both, which keeps ids and ordinary words from being decoded four times. */
const NOT_HEX = 8;
const NOT_WORD = 16;

/** How much of a run that has yet to qualify is carried to the next piece. */
const HELD_BYTES = 128;
const LONGEST_REPEAT = 32;

export interface Alphabet {
  name: "hex" | "base64";
  /** The flags of each byte. */
  kinds: Uint8Array;
  required: number;
  /** The digits of the shortest file name that is looked for. */
  shortest: number;
  digitsPerGroup: number;
  zero: string;
}

function kindsOf(...rules: [RegExp, number][]): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) =>
    rules.reduce((flags, [pattern, flag]) => (pattern.test(String.fromCharCode(byte)) ? flags | flag : flags), 0),
  );
}

export const HEX: Alphabet = {
  name: "hex",
  kinds: kindsOf([/[\da-f]/i, DIGIT], [/[ \r\n]/, WRAP]),
  required: 0,
  shortest: 10,
  digitsPerGroup: 2,
  zero: "0",
};

export const BASE64: Alphabet = {
  name: "base64",
  kinds: kindsOf(
    [/[\w+/-]/, DIGIT],
    [/[\r\n]/, WRAP],
    [/[ \t]/, INDENT],
    [/[g-z+/]/i, NOT_HEX],
    [/[A-Z\d+]/, NOT_WORD],
  ),
  required: NOT_HEX | NOT_WORD,
  shortest: 7,
  digitsPerGroup: 4,
  zero: "A",
};

/** The next digit that may start a run. No run reaches across a byte that ends runs, so most bytes are never looked at. */
function seek(bytes: Buffer, from: number, kinds: Uint8Array, shortest: number): number {
  const size = bytes.length;
  let index = from;
  while (index + shortest <= size) {
    let at = index + shortest - 1;
    while (at >= index && kinds[bytes[at] as number] !== 0) at--;
    if (at < index) break;
    index = at + 1;
  }
  while (index < size && !((kinds[bytes[index] as number] as number) & DIGIT)) index++;
  return index;
}

/** A log repeats its field names on every line. A short run that has been decoded once has nothing new to give. */
function repeatDetector(): (digits: Buffer, start: number, end: number) => boolean {
  const seen = new Map<number, Buffer>();
  return (digits, start, end) => {
    if (end - start > LONGEST_REPEAT) return false;
    let slot = 0;
    for (let at = start; at < end; at++) slot = (slot * 31 + (digits[at] as number)) & 0x3ff;
    const earlier = seen.get(slot);
    let same = earlier?.length === end - start;
    for (let at = start; same && at < end; at++) same = earlier?.[at - start] === digits[at];
    if (!same) seen.set(slot, Buffer.from(digits.subarray(start, end)));
    return same;
  };
}

// Shared by all collectors, since none yields while it uses it.
let scratch = Buffer.alloc(0);

/** Keeps only the digits of the runs, and ends each with a group of zeros. */
export function runCollector({ kinds, required, shortest, digitsPerGroup, zero }: Alphabet): Decoder {
  const zeroByte = zero.charCodeAt(0);
  const isRepeat = repeatDetector();
  let held = NOTHING;
  /** The last piece ended inside a run that had qualified. */
  let open = false;
  let lastKind = 0;
  return (piece, last) => {
    const input = join(held, piece);
    const { bytes } = input;
    const size = bytes.length;
    if (scratch.length < 2 * (size + digitsPerGroup)) scratch = Buffer.alloc(4 * (size + digitsPerGroup));
    const digits = scratch;
    const trace = new Trace();
    let length = 0;
    let index = 0;
    held = NOTHING;
    while (index < size || (open && last)) {
      if (!open) {
        index = seek(bytes, index, kinds, shortest);
        if (index >= size) break;
      }
      const start = index;
      const before = length;
      let previous = open ? lastKind : DIGIT;
      let flags = 0;
      // The first digit proves nothing: it may be a word's capital, or the x of PostgreSQL's \x.
      if (!open) digits[length++] = bytes[index++] as number;
      for (; index < size; index++) {
        const byte = bytes[index] as number;
        const kind = kinds[byte] as number;
        if (kind & DIGIT) digits[length++] = byte;
        else if (kind === 0 || (kind === INDENT && previous & DIGIT)) break;
        flags |= kind;
        previous = kind;
      }
      const ended = index < size || last;
      const qualifies = length - before >= shortest && (flags & required) === required;
      if (open || (qualifies && !(ended && required && isRepeat(digits, before, length)))) {
        trace.add(start, index, length);
        if (ended) {
          for (let count = 0; count < digitsPerGroup; count++) digits[length++] = zeroByte;
          trace.add(Math.max(0, index - 1), index, length);
        }
        open = !ended;
        lastKind = previous;
      } else {
        length = before;
        if (!ended) held = tailOf(input, Math.max(start, size - HELD_BYTES));
      }
    }
    return trace.piece(Buffer.from(digits.subarray(0, length)), input);
  };
}

/** Decodes what `runCollector` kept, as if `shift` more digits came before it. */
export function groupDecoder({ name, digitsPerGroup, zero }: Alphabet, shift: number): Decoder {
  let held: Piece = { ...NOTHING, bytes: Buffer.alloc(shift, zero) };
  return (piece) => {
    const input = join(held, piece);
    const end = input.bytes.length - (input.bytes.length % digitsPerGroup);
    held = tailOf(input, end);
    const bytes = Buffer.from(input.bytes.toString("latin1", 0, end), name);
    return { bytes, placeOf: (index) => input.placeOf(Math.floor((index * end) / bytes.length)) };
  };
}
