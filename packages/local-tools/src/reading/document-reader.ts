import { readdirSync, statSync } from "node:fs";
import type { PrintedDocument } from "@junior-sealed/documents";
import { ocrDataFolder } from "@junior-sealed/documents";
import type { ErrorCode, SealedStore } from "@junior-sealed/protocol";
import { cancelled, explain, throwIfCancelled } from "../failure.ts";
import { checkReadable, stampOf } from "../folder/read-bytes.ts";
import type { DocumentPath } from "../folder/resolve-path.ts";
import { buildIndex, indexBytes, indexFrom, type PassageIndex } from "../passages/passage-index.ts";
import { type Needs, passes } from "../search/sieve.ts";
import type { CallOptions } from "../toolbox-api.ts";
import { decodeBytes, decodeReading, encodeBytes, encodeReading, type Reading } from "./cache-record.ts";
import { documentOf, extractRecords } from "./extract-file.ts";
import { type CacheKind, LayeredCache } from "./layered-cache.ts";

/** Failures that follow from the bytes alone, and so hold until the file changes. */
const LASTING: ErrorCode[] = ["password_protected", "file_damaged", "file_empty", "file_bomb", "unsupported_format"];
/** These are costly to find out. A search does not wait for them twice, but asking for the file itself tries again. */
const COSTLY: ErrorCode[] = ["tool_timeout", "file_too_large"];
const BYTES_PER_OBJECT = 100;

const READINGS: CacheKind<Reading> = {
  name: "text",
  decode: decodeReading,
  mostBytes: 96 * 2 ** 20,
  weigh(reading) {
    if ("failure" in reading) return 5 * BYTES_PER_OBJECT;
    const { text, anchors, spans } = reading.document;
    // Two bytes a character, and a search keeps up to three more versions of a text that has marks.
    const copies = 1 + Math.min(3, new Set(spans.map((span) => span.kind)).size);
    return 2 * copies * text.length + BYTES_PER_OBJECT * (5 + anchors.length + spans.length);
  },
};

const SIEVES: CacheKind<Uint8Array> = {
  name: "sieve",
  decode: decodeBytes,
  mostBytes: 32 * 2 ** 20,
  weigh: (sieve) => sieve.length + 5 * BYTES_PER_OBJECT,
};

const INDEXES: CacheKind<PassageIndex> = {
  name: "passages",
  decode(record) {
    const { stamp, value } = decodeBytes(record);
    return { stamp, value: indexFrom(value) };
  },
  mostBytes: 128 * 2 ** 20,
  weigh: ({ terms }) => terms.buffer.byteLength + 10 * BYTES_PER_OBJECT,
};

/** A scan reads differently once its language has been added, so each set of languages has entries of its own. */
function forOcrLanguages(store: SealedStore): SealedStore {
  const folder = ocrDataFolder();
  const languages =
    folder && statSync(folder, { throwIfNoEntry: false })?.isDirectory()
      ? readdirSync(folder).filter((name) => name.includes(".traineddata"))
      : [];
  if (languages.length === 0) return store;
  const named = (name: string): string => `${languages.sort().join()} ${name}`;
  return {
    get: (name) => store.get(named(name)),
    has: (name) => store.has(named(name)),
    put: (name, bytes) => store.put(named(name), bytes),
    delete: (name) => store.delete(named(name)),
  };
}

interface SharedExtraction {
  result: Promise<Reading>;
  callers: Set<CallOptions>;
  stop: AbortController;
}

/** Gives a file's text from memory, else from the sealed cache, else from a worker. */
export class DocumentReader {
  readonly #readings: LayeredCache<Reading>;
  readonly #sieves: LayeredCache<Uint8Array>;
  readonly #indexes: LayeredCache<PassageIndex>;
  /** By path and stamp. */
  readonly #extracting = new Map<string, SharedExtraction>();

  constructor(store: SealedStore) {
    const cache = forOcrLanguages(store);
    this.#readings = new LayeredCache(cache, READINGS);
    this.#sieves = new LayeredCache(cache, SIEVES);
    this.#indexes = new LayeredCache(cache, INDEXES);
  }

  /** Rejects with a JuniorError that names the file. */
  async read(file: DocumentPath, options: CallOptions = {}): Promise<PrintedDocument> {
    const known = this.recall(file);
    return documentOf(known && "document" in known ? known : await this.load(file, options));
  }

  /** What memory holds for the file as it now is. */
  recall(file: DocumentPath): Reading | undefined {
    return this.#readings.recall(file.path, stampOf(file.stats));
  }

  /** Whether the file, as it now is, was read before and lacks what a pattern needs. */
  async rulesOut(file: DocumentPath, needs: Needs): Promise<boolean> {
    const sieve = await this.#sieveOf(file);
    return sieve !== undefined && !passes(sieve, needs);
  }

  /** False when the file was read before, and neither holds other files nor has parts that could not be read. */
  async mayHoldMore(file: DocumentPath): Promise<boolean> {
    return !(await this.#sieveOf(file))?.length;
  }

  /** The file's passages, indexed on first use. Rejects with a JuniorError that names the file. */
  async index(file: DocumentPath, options: CallOptions): Promise<PassageIndex> {
    const [{ path }, stamp] = [file, stampOf(file.stats)];
    const known = this.#indexes.recall(path, stamp) ?? (await this.#indexes.fetch(path, stamp));
    if (known) return known;
    const document = documentOf(this.recall(file) ?? (await this.load(file, options)));
    return this.#indexes.save(path, encodeBytes({ stamp, value: indexBytes(buildIndex(document)) }));
  }

  /**
   * Reads past memory. Rejects only when cancelled. A search passes `onlyIfRoom`: with more files than memory holds, it
   * would otherwise push out the documents in use, and then each of its own before it is needed again.
   */
  async load(file: DocumentPath, { onlyIfRoom, ...options }: CallOptions & { onlyIfRoom?: boolean }): Promise<Reading> {
    const { path, stats } = file;
    const stamp = stampOf(stats);
    try {
      checkReadable(path, stats);
      return (await this.#readings.fetch(path, stamp, onlyIfRoom)) ?? (await this.#join(file, options));
    } catch (error) {
      throwIfCancelled(options.signal);
      const { code, message } = explain(error, path);
      const value = { failure: { code, message } };
      if (LASTING.includes(code)) return this.#readings.save(path, encodeReading({ stamp, value }));
      return COSTLY.includes(code) ? this.#readings.remember(path, { stamp, value }) : value;
    }
  }

  close(): void {
    this.#readings.forgetAll();
    this.#sieves.forgetAll();
    this.#indexes.forgetAll();
  }

  async #sieveOf({ path, stats }: DocumentPath): Promise<Uint8Array | undefined> {
    const stamp = stampOf(stats);
    return this.#sieves.recall(path, stamp) ?? (await this.#sieves.fetch(path, stamp));
  }

  /** Searches that run at once share one extraction of a file, which stops when the last of them is cancelled. */
  async #join(file: DocumentPath, options: CallOptions): Promise<Reading> {
    throwIfCancelled(options.signal);
    const key = `${stampOf(file.stats)} ${file.path}`;
    // Another search may have finished it while this one looked in the store.
    const known = this.recall(file);
    if (known && "document" in known) return known;
    const shared = this.#extracting.get(key) ?? this.#start(key, file);
    const caller = { ...options };
    shared.callers.add(caller);
    let leave = (): void => {};
    try {
      return await new Promise<Reading>((resolve, reject) => {
        leave = () => reject(cancelled());
        options.signal?.addEventListener("abort", leave);
        shared.result.then(resolve, reject);
      });
    } finally {
      options.signal?.removeEventListener("abort", leave);
      shared.callers.delete(caller);
      if (shared.callers.size === 0) {
        this.#extracting.delete(key);
        shared.stop.abort();
      }
    }
  }

  #start(key: string, file: DocumentPath): SharedExtraction {
    const [stop, callers] = [new AbortController(), new Set<CallOptions>()];
    const onProgress = (message: string): void => {
      for (const caller of callers) caller.onProgress?.(message);
    };
    const shared = { stop, callers, result: this.#extract(file, { signal: stop.signal, onProgress }) };
    this.#extracting.set(key, shared);
    return shared;
  }

  async #extract(file: DocumentPath, options: CallOptions): Promise<Reading> {
    const { reading, sieve } = await extractRecords(file, options);
    await this.#sieves.save(file.path, sieve);
    return this.#readings.save(file.path, reading);
  }
}
