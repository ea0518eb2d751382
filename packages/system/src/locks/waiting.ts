// No wait for another process is silent, and none is endless.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { JuniorError } from "@junior-sealed/protocol";

const QUIET_MS = 3000;
const PATIENCE_MS = 90_000;
const LOOK_EVERY_MS = 1000;

let announce: (notice: string) => void = () => {};

/** Sets how this process tells its user that it is waiting. */
export function onLongWait(listener: (notice: string) => void): void {
  announce = listener;
}

/** Gives `notice` if `work` takes long. It is for a wait that the user can end, such as at a prompt of the system's. */
export function announcingDelay<T>(notice: string, work: Promise<T>): Promise<T> {
  const timer = setTimeout(() => announce(notice), QUIET_MS);
  return work.finally(() => clearTimeout(timer));
}

/** Whether a process has been stopped, as by Ctrl-Z. Windows does not say. */
function isSuspended(pid: number): boolean {
  try {
    if (process.platform === "linux") return /^State:\s+T/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
    if (process.platform !== "darwin") return false;
    return execFileSync("/bin/ps", ["-o", "state=", "-p", String(pid)], { encoding: "utf8" }).startsWith("T");
  } catch {
    return false;
  }
}

/**
 * Starts a wait for the process that holds `what`. Call the result after each failed try: it tells the user after a few
 * seconds, and throws once that process is seen to be suspended or has taken too long.
 */
export function startWaiting(what: string, findHolder: () => number | undefined): () => void {
  const started = performance.now();
  let nextLook = started + QUIET_MS;
  let announced = false;
  return () => {
    const now = performance.now();
    if (now < nextLook) return;
    nextLook = now + LOOK_EVERY_MS;
    const pid = findHolder();
    const holder =
      pid === process.pid ? "Earlier work in this window" : `Another Junior Sealed process${pid ? ` (${pid})` : ""}`;
    const giveUp = (rest: string): JuniorError =>
      new JuniorError("database_unavailable", `${holder} holds ${what} and ${rest}, and try again.`);
    if (pid && isSuspended(pid)) throw giveUp("is suspended, as by Ctrl-Z. Resume or close it");
    if (now - started > PATIENCE_MS)
      throw giveUp("does not answer. It may be suspended, or waiting for you. Finish or close it");
    if (!announced) announce(`${holder} holds ${what}. Waiting for it.`);
    announced = true;
  };
}
