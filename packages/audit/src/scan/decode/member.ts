import { constants, createInflateRaw, inflateRawSync } from "node:zlib";

const CHUNK_BYTES = 64 * 1024;
/** Noise that only looks like a header hardly ever inflates to this much. */
const CONVINCING_BYTES = 64;

/** What the longest sound start of `deflated` inflates to. On an error, zlib drops the output that it was holding. */
function inflateValidPrefix(deflated: Buffer): Buffer {
  const options = { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: 16 * CHUNK_BYTES };
  let best = Buffer.alloc(0);
  for (let [sound, broken] = [0, deflated.length + 1]; broken - sound > 1; ) {
    const middle = (sound + broken) >> 1;
    try {
      best = inflateRawSync(deflated.subarray(0, middle), options);
      sound = middle;
    } catch {
      broken = middle;
    }
  }
  return best;
}

/** One deflated stream, of unknown length, which inflates no faster than `onBytes` takes it. */
export class Member {
  /** `damaged` is real compressed data that broke off. A look-alike is just `ended`. */
  state: "open" | "ended" | "damaged" = "open";
  readonly #inflate = createInflateRaw({ chunkSize: CHUNK_BYTES });
  readonly #finished: Promise<void>;
  #start = Buffer.alloc(0);
  #written = 0;
  #wake = (): void => {};

  constructor(onBytes: (bytes: Buffer) => Promise<void>) {
    this.#finished = this.#drain(onBytes).finally(() => this.#wake());
    // Awaited in `write`, but it may fail before then.
    this.#finished.catch(() => {});
  }

  async write(bytes: Buffer, last: boolean): Promise<void> {
    if (this.#start.length < CHUNK_BYTES) this.#start = Buffer.concat([this.#start, bytes.subarray(0, CHUNK_BYTES)]);
    this.#written += bytes.length;
    if (!this.#inflate.destroyed) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        this.#inflate.write(bytes, () => resolve());
      });
    }
    // zlib leaves bytes unread only once its stream is over.
    const over = this.#inflate.destroyed || this.#inflate.bytesWritten < this.#written;
    if (last && !over) this.#inflate.end();
    if (last || over) await this.#finished;
  }

  async #drain(onBytes: (bytes: Buffer) => Promise<void>): Promise<void> {
    let inflated = 0;
    try {
      for await (const bytes of this.#inflate as AsyncIterable<Buffer>) {
        inflated += bytes.length;
        await onBytes(bytes);
      }
      this.state = "ended";
    } catch (error) {
      if (!(error as NodeJS.ErrnoException).code?.startsWith("Z_")) throw error;
      const saved = inflated < CONVINCING_BYTES ? inflateValidPrefix(this.#start) : Buffer.alloc(0);
      await onBytes(saved);
      this.state = Math.max(inflated, saved.length) < CONVINCING_BYTES ? "ended" : "damaged";
    }
  }
}
