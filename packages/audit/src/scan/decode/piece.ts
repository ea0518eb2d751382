/** A byte's offset in a file, or a row's `ctid` in a table. */
export type Place = number | string;

/** The next bytes of a stream, which remember where they came from however often they are decoded. */
export interface Piece {
  bytes: Buffer;
  placeOf(index: number): Place;
}

/** Turns each piece of a stream into what it decodes to. It may hold a few bytes back, until `last`. */
export type Decoder = (piece: Piece, last: boolean) => Piece;

export const NOTHING: Piece = { bytes: Buffer.alloc(0), placeOf: () => 0 };

/** Bytes that all count as being at one place. */
export function pieceFrom(bytes: Buffer, place: Place): Piece {
  return { bytes, placeOf: () => place };
}

export function join(first: Piece, second: Piece): Piece {
  const { length } = first.bytes;
  if (length === 0) return second;
  return {
    bytes: Buffer.concat([first.bytes, second.bytes]),
    placeOf: (index) => (index < length ? first.placeOf(index) : second.placeOf(index - length)),
  };
}

/** The bytes from `start` on, copied with their places, so that holding them back keeps nothing else in memory. */
export function tailOf(piece: Piece, start: number): Piece {
  if (start >= piece.bytes.length) return NOTHING;
  const bytes = Buffer.from(piece.bytes.subarray(start));
  const places: Place[] = [];
  for (let index = start; index < piece.bytes.length; index++) places.push(piece.placeOf(index));
  return placed(bytes, places);
}

/** This is separate from `tailOf`, because a closure made there would keep that function's arguments in memory. */
function placed(bytes: Buffer, places: Place[]): Piece {
  return { bytes, placeOf: (index) => places[index] ?? 0 };
}

/** The index of the last of the ascending `starts` that is at or before `index`. */
export function stretchAt(starts: number[], index: number): number {
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] as number) <= index) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Notes which stretch of a decoder's input became which stretch of its output. */
export class Trace {
  readonly #starts = [0];
  readonly #inputs: number[] = [];

  /** The input from `start` to `end` brought the output to `length` bytes. */
  add(start: number, end: number, length: number): void {
    this.#inputs.push(start, end);
    this.#starts.push(length);
  }

  piece(bytes: Buffer, input: Piece): Piece {
    const placeOf = (index: number): Place => {
      const stretch = stretchAt(this.#starts, index);
      const [from = 0, to = 1] = this.#starts.slice(stretch, stretch + 2);
      const [start = 0, end = 0] = this.#inputs.slice(stretch * 2, stretch * 2 + 2);
      return input.placeOf(start + Math.floor(((index - from) * (end - start)) / (to - from)));
    };
    return { bytes, placeOf };
  }
}
