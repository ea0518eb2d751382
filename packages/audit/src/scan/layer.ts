// One stream of bytes, searched as it is and handed to every decoder. What a decoder yields is another such stream, so
// encodings nest in any order. Noise shrinks at each step, which keeps the whole linear.
import { BASE64, groupDecoder, HEX, runCollector } from "./decode/digit-runs.ts";
import { escapeDecoder, nearEscapes } from "./decode/escapes.ts";
import { Member } from "./decode/member.ts";
import { findHeaders } from "./decode/member-headers.ts";
import { type Decoder, join, NOTHING, type Piece, type Place, pieceFrom, tailOf } from "./decode/piece.ts";
import { type UnitWeights, utf16Decoder } from "./decode/utf16.ts";
import { Matcher, type OnHit } from "./match/matcher.ts";
import type { PatternIndex } from "./match/pattern-index.ts";

export type Encoding = "UTF-16" | "hex" | "base64" | "gzip" | "zip";

/** What to look for, and whom to tell. `encodings` are from the outside in. */
export interface Search {
  index: PatternIndex;
  unitWeights: UnitWeights;
  onHit(encodings: Encoding[], ...hit: Parameters<OnHit>): void;
  onUnread(reason: string, place: Place): void;
}

const MAX_DEPTH = 8;
const MAX_OPEN_MEMBERS = 16;

/** A decoder, and the layer under it, which is made only if the decoder ever yields something. */
interface Branch {
  encoding: Encoding;
  decode: Decoder;
  layer?: Layer;
}

/** A write-ahead log is mostly zeros, and a few of them say as much to a text decoder as a whole piece. */
function withFewerZeros(piece: Piece): Piece {
  const { bytes } = piece;
  const zeros = bytes.length > 64 && bytes[0] === 0 && bytes.subarray(1).equals(bytes.subarray(0, -1));
  return zeros ? { ...piece, bytes: bytes.subarray(0, 32 + (bytes.length % 2)) } : piece;
}

export class Layer {
  readonly #search: Search;
  readonly #encodings: Encoding[];
  readonly #literal: Matcher;
  readonly #unescaped: Matcher;
  readonly #unescape = escapeDecoder();
  readonly #nearEscapes = nearEscapes();
  readonly #wide: Branch[];
  readonly #runs = [HEX, BASE64].map((alphabet) => ({
    collect: runCollector(alphabet),
    branches: Array.from({ length: alphabet.digitsPerGroup }, (_, shift): Branch => {
      return { encoding: alphabet.name, decode: groupDecoder(alphabet, shift) };
    }),
  }));
  /** Members may overlap: a look-alike header must not hide a real one behind it. */
  #members: { member: Member; layer: Layer; place: Place }[] = [];
  /** The layer of the last member that ended. The next goes on in it, as gunzip would join them. */
  #idle: Layer | undefined;
  #unsearched = NOTHING;

  constructor(search: Search, encodings: Encoding[] = []) {
    this.#search = search;
    this.#encodings = encodings;
    this.#literal = new Matcher(search.index);
    this.#unescaped = new Matcher(search.index);
    this.#wide = [0, 1, 2, 3].map((variant) => ({
      encoding: "UTF-16",
      decode: utf16Decoder(search.unitWeights, variant > 1, variant % 2 === 1),
    }));
  }

  /** The piece's bytes must stay as they are afterwards. The stream ends with `last`. */
  async write(piece: Piece, last: boolean): Promise<void> {
    const text = withFewerZeros(piece);
    await this.#descend(this.#wide, text, last);
    const onHit: OnHit = (kind, document, place) => this.#search.onHit(this.#encodings, kind, document, place);
    const unescaped = this.#unescape(text, last);
    this.#unescaped.write(unescaped, last, onHit);
    this.#literal.write(this.#nearEscapes(text, last), last, onHit);
    for (const { collect, branches } of this.#runs) await this.#descend(branches, collect(unescaped, last), last);
    await this.#inflate(piece, last);
  }

  async #descend(branches: Branch[], piece: Piece, last: boolean): Promise<void> {
    if ((piece.bytes.length === 0 && !last) || this.#encodings.length === MAX_DEPTH) return;
    for (const branch of branches) {
      const decoded = branch.decode(piece, last);
      if (decoded.bytes.length) branch.layer ??= new Layer(this.#search, [...this.#encodings, branch.encoding]);
      if (decoded.bytes.length || last) await branch.layer?.write(decoded, last);
    }
  }

  async #inflate(piece: Piece, last: boolean): Promise<void> {
    for (const { member } of this.#members) await member.write(piece.bytes, last);
    await this.#retire();
    const input = join(this.#unsearched, piece);
    const { headers, resume } = findHeaders(input.bytes, last);
    this.#unsearched = tailOf(input, resume);
    for (const { format, start, end } of headers) {
      const place = input.placeOf(start);
      if (this.#encodings.length === MAX_DEPTH || this.#members.length === MAX_OPEN_MEMBERS) {
        this.#search.onUnread("compressed data is nested too deep", place);
        continue;
      }
      const member = await this.#open(format, place);
      await member.write(input.bytes.subarray(end), last);
      await this.#retire();
    }
    if (last) await this.#idle?.write(NOTHING, true);
  }

  async #open(format: Encoding, place: Place): Promise<Member> {
    if (this.#idle && this.#idle.#encodings.at(-1) !== format) await this.#rest(undefined);
    const layer = this.#idle ?? new Layer(this.#search, [...this.#encodings, format]);
    this.#idle = undefined;
    const member = new Member((bytes) => layer.write(pieceFrom(bytes, place), false));
    this.#members.push({ member, layer, place });
    return member;
  }

  async #retire(): Promise<void> {
    const closed = this.#members.filter(({ member }) => member.state !== "open");
    this.#members = this.#members.filter(({ member }) => member.state === "open");
    for (const { member, layer, place } of closed) {
      if (member.state === "damaged") this.#search.onUnread("compressed data is damaged or cut short", place);
      await this.#rest(layer);
    }
  }

  async #rest(layer: Layer | undefined): Promise<void> {
    await this.#idle?.write(NOTHING, true);
    this.#idle = layer;
  }
}
