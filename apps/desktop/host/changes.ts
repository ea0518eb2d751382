import { pause } from "./retry.ts";

/** A burst of changes, such as a reply's words, is shown about this often. */
const FRAME_MS = 40;

/** Tells watchers that something may look different now. */
export class Changes {
  readonly #watchers = new Set<() => void>();

  announce(): void {
    for (const wake of this.#watchers) wake();
  }

  /** Calls `show` now and after each change, one call at a time, until `signal` aborts. */
  async watch(signal: AbortSignal, show: () => void | Promise<void>): Promise<void> {
    let wake = (): void => {};
    const watcher = (): void => wake();
    this.#watchers.add(watcher);
    signal.addEventListener("abort", watcher);
    try {
      while (!signal.aborted) {
        const changed = new Promise<void>((resolve) => {
          wake = resolve;
        });
        await show();
        await Promise.all([changed, pause(FRAME_MS, signal)]);
      }
    } finally {
      this.#watchers.delete(watcher);
    }
  }
}
