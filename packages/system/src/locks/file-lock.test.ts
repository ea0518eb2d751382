import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { scratchFolder } from "../../../../test/support/environment.ts";
import { onLongWait, tryLock, withLock } from "./index.ts";

afterEach(() => void vi.restoreAllMocks());

/** Moves the clock that waits are measured by. */
function skipAhead(ms: number): void {
  vi.spyOn(performance, "now").mockReturnValue(performance.now() + ms);
}

test("work that throws, at once or later, leaves the lock free", async () => {
  const path = join(scratchFolder(), "lock");
  const fail = () => {
    throw new Error("failed");
  };
  await expect(withLock(path, fail)).rejects.toThrow("failed");
  await expect(withLock(path, async () => fail())).rejects.toThrow("failed");
  expect(await withLock(path, async () => tryLock(path))).toBeUndefined();
});

test("work runs one at a time, in the order asked", async () => {
  const path = join(scratchFolder(), "lock");
  const seen: number[] = [];
  const work = (number: number) => async () => {
    seen.push(number);
    await new Promise(setImmediate);
    seen.push(number);
  };
  await Promise.all([1, 2, 3].map((number) => withLock(path, work(number))));
  expect(seen).toEqual([1, 1, 2, 2, 3, 3]);
});

test.for(["outside the queue", "earlier in the queue"])(
  "a wait for a holder %s is announced, and ends",
  async (kind) => {
    const path = join(scratchFolder(), "lock");
    const finish = Promise.withResolvers<void>();
    const held =
      kind === "outside the queue" ? finish.promise.then(tryLock(path)) : withLock(path, () => finish.promise);
    const notices: string[] = [];
    onLongWait((notice) => notices.push(notice));
    const work = vi.fn(async () => "done");
    const waiting = withLock(path, work);

    skipAhead(5000);
    await vi.waitUntil(() => notices.length, 30_000);
    skipAhead(90_000);
    await expect(waiting).rejects.toThrow("does not answer");
    expect(notices).toEqual([expect.stringContaining("Waiting for it")]);
    finish.resolve();
    await held;
    expect(await withLock(path, work)).toBe("done");
    expect(work).toHaveBeenCalledOnce();
  },
);
