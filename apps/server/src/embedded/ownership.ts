// One process at a time may open the embedded database. The system holds its lock, and frees it however that process
// ends. An owner that serves leaves its address in a file, and the others are its clients.
import { createHmac, randomBytes } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type ErrorCode, JuniorError, type Policy, type Problem } from "@junior-sealed/protocol";
import { whenFreeSync } from "@junior-sealed/system/files";
import { holderOf, startWaiting, tryLock } from "@junior-sealed/system/locks";

const RETRY_MS = 40;
const PROOF_MS = 4000;
const WATCH_EVERY_MS = 2000;

/** Another process that serves the database. Whoever can read its secret could read the database's files anyway. */
export interface Owner {
  url: string;
  secret: string;
  pid: number;
  /** The policy that it serves. */
  policy: Policy;
}

/** What it takes to send the owner a request. */
export type OwnerAddress = Omit<Owner, "policy">;

/** This process holds the lock. */
export interface Ownership {
  folder: string;
  secret: string;
  announce(url: string, policy: Policy): void;
  withdraw(): void;
  release(): void;
}

export const ownershipProof = (secret: string, nonce: string): string =>
  createHmac("sha256", secret).update(nonce).digest("hex");

const ownerFile = (home: string): string => join(home, "owner.json");
const lockFile = (home: string): string => join(home, "database.lock");

function tryToOwn(home: string): Ownership | undefined {
  const release = tryLock(lockFile(home));
  if (!release) return undefined;
  const secret = randomBytes(32).toString("hex");
  const file = ownerFile(home);
  const withdraw = (): void => whenFreeSync(() => rmSync(file, { force: true }));
  try {
    withdraw();
  } catch (error) {
    release();
    throw error;
  }
  return {
    folder: join(home, "database"),
    secret,
    announce(url, policy) {
      // A reader that finds it half written reads it again.
      const owner: Owner = { url, secret, pid: process.pid, policy };
      whenFreeSync(() => writeFileSync(file, JSON.stringify(owner), { mode: 0o600 }));
    },
    withdraw,
    release,
  };
}

/**
 * If the owner has died, another program may have its port. Nothing is sent there until it proves that it knows the
 * secret.
 */
export async function provesOwnership({ url, secret }: Pick<Owner, "url" | "secret">): Promise<boolean> {
  const nonce = randomBytes(16).toString("hex");
  try {
    const signal = AbortSignal.timeout(PROOF_MS);
    const response = await fetch(`${url}/owner/proof/${nonce}`, { signal, redirect: "error" });
    return (await response.text()) === ownershipProof(secret, nonce);
  } catch {
    return false;
  }
}

async function provenOwner(home: string): Promise<Owner | undefined> {
  try {
    const owner: Owner = JSON.parse(readFileSync(ownerFile(home), "utf8"));
    return (await provesOwnership(owner)) ? owner : undefined;
  } catch {
    return undefined;
  }
}

const HISTORY = "this device's history";

/** The process that serves the database or, when there is none, the lock. Waits out one that is starting or ending. */
export async function findOwner(home: string): Promise<Owner | Ownership> {
  const keepWaiting = startWaiting(HISTORY, () => holderOf(lockFile(home)));
  for (;;) {
    const found = tryToOwn(home) ?? (await provenOwner(home));
    if (found) return found;
    keepWaiting();
    await sleep(RETRY_MS);
  }
}

/**
 * Rejects when the owner stops answering, or when `done` aborts. An operation may take long, as long as the owner still
 * answers.
 */
async function watchOwner(owner: OwnerAddress, done: AbortSignal): Promise<never> {
  for (let keepWaiting: (() => void) | undefined; ; ) {
    await sleep(WATCH_EVERY_MS, undefined, { signal: done });
    keepWaiting ??= startWaiting(HISTORY, () => owner.pid);
    if (await provesOwnership(owner)) keepWaiting = undefined;
    else if (!done.aborted) keepWaiting();
  }
}

/** Has the owner of the embedded database perform an administrator's operation. */
export async function askOwner(owner: OwnerAddress, operation: string, input: unknown): Promise<unknown> {
  let answer: { result?: unknown; error?: Problem & { code: ErrorCode } };
  const done = new AbortController();
  try {
    const asking = fetch(`${owner.url}/owner/admin`, {
      method: "POST",
      headers: { authorization: `Bearer ${owner.secret}` },
      body: JSON.stringify({ operation, input }),
      signal: done.signal,
    });
    answer = await Promise.race([asking.then((response) => response.json()), watchOwner(owner, done.signal)]);
  } catch (error) {
    if (error instanceof JuniorError) throw error;
    throw new JuniorError(
      "server_unreachable",
      "The process that held the database ended before it answered. Check whether the command took effect, and run it again.",
    );
  } finally {
    done.abort();
  }
  if (answer.error) throw JuniorError.from(answer.error);
  return answer.result;
}
