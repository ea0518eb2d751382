// Reduces bytes to their letters and digits, in lower case. Documents and scanned bytes go through this same code.

/** In a cell, the low 16 bits are the letter, and the high 16 tell what stood between it and the letter before. */
export const gapOf = (cell: number): number => cell >>> 16;
/** The gap that is one full stop and nothing else. No gap is 0, and any other is larger. */
export const FULL_STOP = 1;
const OTHER_GAP = 2;

/** A ligature may spell more. Both sides are cut alike, and no character yields more letters than it has bytes. */
const MAX_LETTERS_PER_CHARACTER = 3;
const spellings: (number[] | undefined)[] = new Array(0x10000);

function spell(code: number): number[] {
  const character = String.fromCharCode(code);
  const folded = character.normalize("NFKC").toLowerCase().toUpperCase().toLowerCase();
  const letters = /[\p{L}\p{N}\p{M}]/u.test(character) ? (folded.match(/[\p{L}\p{N}\p{M}]/gu) ?? []) : [];
  return letters.slice(0, code < 0x800 ? 2 : MAX_LETTERS_PER_CHARACTER).map((letter) => letter.charCodeAt(0));
}

/** Bytes 0x80 to 0x9f of Windows-1252, with a space for each that is not a letter. */
const WINDOWS_1252 = "   ƒ      Š Œ Ž           š œ žŸ";
/** The length of the UTF-8 character that a byte starts; 0 for one that starts no character of several bytes. */
const LEADS = new Uint8Array(256).fill(2, 0xc2, 0xe0).fill(3, 0xe0, 0xf0).fill(4, 0xf0, 0xf5);
const isContinuationByte = (byte: number): boolean => byte >> 6 === 2;
/** The one letter of Windows-1252 that spells two. */
const SHARP_S = 0xdf;

/**
 * For each byte and whether the next could continue it, all in one look-up: its letter in the high 16 bits, or its kind
 * of gap in the low two, or -1 when it needs a closer look.
 */
const MEANINGS = Int32Array.from({ length: 1024 }, (_, key) => {
  const [byte, followed] = [key >> 2, (key & 3) === 2];
  return byte === SHARP_S || (followed && LEADS[byte]) ? -1 : decodeSingleByte(byte);
});

function decodeSingleByte(byte: number): number {
  const letter = spell(byte >> 5 === 4 ? WINDOWS_1252.charCodeAt(byte - 0x80) : byte)[0];
  return letter ? letter << 16 : byte === 0x2e ? FULL_STOP : OTHER_GAP;
}

/** Reads UTF-8, and whatever is not UTF-8 as Windows-1252. */
export class LetterReader {
  #gap = OTHER_GAP;

  /**
   * Adds the letters of `bytes` to `cells` from `from` on, and the offset of each to `offsets`. Returns where they end.
   * The arrays need room for two letters a byte, and one more.
   */
  read(bytes: Uint8Array, cells: Int32Array, offsets: Int32Array, from: number): number {
    const meanings = MEANINGS;
    const size = bytes.length | 0;
    let gap = this.#gap | 0;
    let count = from | 0;
    for (let index = 0; index < size; index++) {
      const byte = bytes[index] as number;
      const next = index + 1 < size ? (bytes[index + 1] as number) : 0;
      let meaning = meanings[(byte << 2) | (next >> 6)] as number;
      if (meaning < 0) {
        const width = isContinuationByte(next) ? (LEADS[byte] as number) : 1;
        const code = width === 1 ? byte : codeAt(bytes, index, width);
        if (code >= 0) {
          spellings[code] ??= spell(code);
          const letters = spellings[code];
          if (letters.length === 0) gap = OTHER_GAP;
          for (let at = 0; at < letters.length; at++) {
            offsets[count] = index;
            cells[count++] = (letters[at] as number) | (gap << 16);
            gap = 0;
          }
          index += width - 1;
          continue;
        }
        meaning = meanings[byte << 2] as number;
      }
      // With no branch, which ciphertext would mispredict at every other byte: a gap's cell is simply written over.
      const kind = meaning & 3;
      const isLetter = (kind - 1) >> 31;
      cells[count] = (meaning >> 16) | (gap << 16);
      offsets[count] = index;
      count = (count - isLetter) | 0;
      gap = ((gap << 2) | kind) & ~isLetter & 0xffff;
    }
    this.#gap = gap;
    return count;
  }
}

/** -1 for broken UTF-8. Characters beyond 16 bits, which are mostly emoji, count as a space. */
function codeAt(bytes: Uint8Array, index: number, width: number): number {
  if (index + width > bytes.length) return -1;
  let code = (bytes[index] as number) & (0x7f >> width);
  for (let at = index + 1; at < index + width; at++) {
    const byte = bytes[at] as number;
    if (!isContinuationByte(byte)) return -1;
    code = (code << 6) | (byte & 0x3f);
  }
  return width === 4 || code < 0x80 ? 0x20 : code;
}

/** Where a character starts that the end of `bytes` cuts short; their length when none does. */
export function wholeCharactersEnd(bytes: Uint8Array): number {
  for (let index = Math.max(0, bytes.length - 3); index < bytes.length; index++) {
    const cut = index + (LEADS[bytes[index] as number] as number) > bytes.length;
    if (cut && bytes.subarray(index + 1).every(isContinuationByte)) return index;
  }
  return bytes.length;
}

export function lettersOf(text: string): Int32Array {
  const bytes = Buffer.from(text);
  // Well-formed UTF-8 never yields more letters than bytes.
  const cells = new Int32Array(bytes.length + 1);
  return cells.subarray(0, new LetterReader().read(bytes, cells, new Int32Array(cells.length), 0));
}
