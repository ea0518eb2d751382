import type { Piece } from "../decode/piece.ts";

export const PIECE_BYTES = 64 * 1024;

/** Something to search. One that cannot be read, or not to its end, throws from `pieces`. */
export interface Source {
  where: string;
  /** The counter that goes up by one when it has been read. */
  counts?: "files" | "tables" | "largeObjects";
  pieces(): AsyncIterable<Piece> | Iterable<Piece>;
}

export function failedSource(where: string, error: unknown): Source {
  return {
    where,
    pieces() {
      throw error;
    },
  };
}

/** Bytes that start at `offset` of a file or the like. */
export function pieceAt(bytes: Buffer, offset: number): Piece {
  return { bytes, placeOf: (index) => offset + index };
}
