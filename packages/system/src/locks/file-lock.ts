// Locks that the system holds for a process, and so frees however that process ends.
import { closeSync, constants, ftruncateSync, openSync, readFileSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import extensions from "fs-native-extensions";
import { makePrivateFolder, storageFault } from "../files/storage.ts";
import { startWaiting } from "./waiting.ts";

const RETRY_MS = 10;
/** Every process id is written at this width, so that it covers one that a crash left. */
const PID_WIDTH = 10;

function openLockFile(path: string): number {
  try {
    makePrivateFolder(dirname(path));
    return openSync(path, constants.O_RDWR | constants.O_CREAT, 0o600);
  } catch (error) {
    throw storageFault(error, dirname(path)) ?? error;
  }
}

/** The function that unlocks, or undefined when someone holds the lock, in this process or another. */
export function tryLock(path: string): (() => void) | undefined {
  const descriptor = openLockFile(path);
  if (!extensions.tryLock(descriptor)) {
    closeSync(descriptor);
    return undefined;
  }
  bestEffort(() => writeSync(descriptor, String(process.pid).padEnd(PID_WIDTH), 0));
  return () => {
    bestEffort(() => ftruncateSync(descriptor));
    closeSync(descriptor);
  };
}

function bestEffort(noteHolder: () => void): void {
  try {
    noteHolder();
  } catch {
    // The holder's id only improves a message, and a full disk must not keep the user from reading.
  }
}

/** The process that holds the lock. Windows lets nobody else read a locked file. */
export function holderOf(path: string): number | undefined {
  try {
    return Number(readFileSync(path, "utf8")) || undefined;
  } catch {
    return undefined;
  }
}

/** For each lock, when all the work that this process has queued for it will have ended. */
const queues = new Map<string, Promise<unknown>>();

/**
 * Runs `work` under the lock, in the order asked, or rejects when the wait is hopeless.
 * It polls, since a blocking wait would take a thread that the holder may need.
 */
export function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const earlier = queues.get(path);
  const keepWaiting = startWaiting("this device's keys", () => holderOf(path));

  async function awaitEarlier(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise((resolve, reject) => {
      void earlier?.then(resolve);
      timer = setInterval(() => Promise.resolve().then(keepWaiting).catch(reject), 1000);
    }).finally(() => clearInterval(timer));
  }

  async function run(): Promise<T> {
    if (earlier) await awaitEarlier();
    let unlock = tryLock(path);
    for (; !unlock; unlock = tryLock(path)) {
      keepWaiting();
      await sleep(RETRY_MS);
    }
    try {
      return await work();
    } finally {
      unlock();
    }
  }

  const result = Promise.resolve().then(run);
  queues.set(
    path,
    Promise.allSettled([earlier, result]).then(() => {}),
  );
  return result;
}
