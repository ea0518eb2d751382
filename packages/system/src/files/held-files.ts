// On Windows a virus scanner, an indexer or a sync client opens each new file for a moment, and until it lets go the
// file can be neither renamed nor replaced.
import { setTimeout as sleep } from "node:timers/promises";

/** About ten seconds in all. */
const PAUSES_MS = [10, 20, 50, 100, 200, ...Array.from({ length: 19 }, () => 500)];

/** Elsewhere only a Windows share holds files, and the other two codes mean a lasting refusal. */
const HELD = process.platform === "win32" ? ["EBUSY", "EPERM", "EACCES"] : ["EBUSY"];

function pauseAfter(error: unknown, attempt: number): number {
  const pause = PAUSES_MS[attempt];
  if (pause === undefined || !HELD.includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  return pause;
}

/** Runs `work` again while another program holds its file. In the end the system's own error is thrown. */
export async function whenFree<T>(work: () => T): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return work();
    } catch (error) {
      await sleep(pauseAfter(error, attempt));
    }
  }
}

/** The same, for a caller that cannot yield. */
export function whenFreeSync<T>(work: () => T): T {
  for (let attempt = 0; ; attempt++) {
    try {
      return work();
    } catch (error) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseAfter(error, attempt));
    }
  }
}
