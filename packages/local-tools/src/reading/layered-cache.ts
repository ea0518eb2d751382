import type { SealedStore } from "@junior-sealed/protocol";
import type { Stamped } from "./cache-record.ts";

export interface CacheKind<Value> {
  /** Starts the name of each blob. */
  name: string;
  decode(record: Uint8Array): Stamped<Value>;
  /** The memory that a value takes, in bytes. */
  weigh(value: Value): number;
  mostBytes: number;
}

/**
 * Values made from files: those used last in memory, over all of them in the sealed store. An entry is named by path
 * and checked by stamp, so what is made from a file's new content replaces what was made from its old.
 */
export class LayeredCache<Value> {
  readonly #store: SealedStore;
  readonly #kind: CacheKind<Value>;
  /** In order of use, oldest first. */
  readonly #recent = new Map<string, Stamped<Value> & { bytes: number }>();
  #bytes = 0;

  constructor(store: SealedStore, kind: CacheKind<Value>) {
    this.#store = store;
    this.#kind = kind;
  }

  /** From memory alone. */
  recall(path: string, stamp: string): Value | undefined {
    const entry = this.#recent.get(path);
    if (entry?.stamp !== stamp) return undefined;
    this.#recent.delete(path);
    this.#recent.set(path, entry);
    return entry.value;
  }

  /** From the store alone. With `onlyIfRoom`, the value pushes nothing else out of memory. */
  async fetch(path: string, stamp: string, onlyIfRoom = false): Promise<Value | undefined> {
    try {
      const record = await this.#store.get(`${this.#kind.name}:${path}`);
      const entry = record && this.#kind.decode(record);
      if (entry?.stamp !== stamp) return undefined;
      const isLeftOut = onlyIfRoom && this.#bytes + this.#kind.weigh(entry.value) > this.#kind.mostBytes;
      return isLeftOut ? entry.value : this.remember(path, entry);
    } catch {
      // The file itself is still there to read.
      return undefined;
    }
  }

  async save(path: string, record: Uint8Array): Promise<Value> {
    // A full disk should slow reading down, not stop it.
    await this.#store.put(`${this.#kind.name}:${path}`, record).catch(() => {});
    return this.remember(path, this.#kind.decode(record));
  }

  /** Into memory alone. */
  remember(path: string, { stamp, value }: Stamped<Value>): Value {
    this.#drop(path);
    const bytes = this.#kind.weigh(value);
    if (bytes > this.#kind.mostBytes) return value;
    this.#recent.set(path, { stamp, value, bytes });
    this.#bytes += bytes;
    for (const oldest of this.#recent.keys()) {
      if (this.#bytes <= this.#kind.mostBytes) break;
      this.#drop(oldest);
    }
    return value;
  }

  forgetAll(): void {
    this.#recent.clear();
    this.#bytes = 0;
  }

  #drop(path: string): void {
    this.#bytes -= this.#recent.get(path)?.bytes ?? 0;
    this.#recent.delete(path);
  }
}
