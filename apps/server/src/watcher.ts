import { activeKeys, type Database, readHeads } from "@junior-sealed/server-store";

const POLL_MS = 1000;

/** A request that stays open. */
export interface Watch {
  keyId: string;
  /** The head that it waits to see move. A relay stream has none. */
  head?: { conversationId: string; seq: number };
  /** Called when the key is cut off. With a `head`, it is also called when that moves or the server closes. */
  onWake(): void;
}

export interface Watcher {
  /** Returns the function that ends the watch. */
  add(watch: Watch): () => void;
  /** Takes a NOTIFY's payload: a Conversation that grew, or nothing when someone was cut off. */
  notice(payload: string): void;
  size(): number;
  /** Ends the waits. Relay streams may still finish. */
  close(): void;
}

/**
 * Wakes open requests. NOTIFY does so at once. Since one can be lost, each replica also polls, with two queries a
 * second.
 */
export function createWatcher(db: Database): Watcher {
  const watches = new Set<Watch>();
  let polling = false;
  let again = false;
  let closed = false;

  async function checkWatches(): Promise<void> {
    const open = [...watches];
    const active = await activeKeys(db, [...new Set(open.map(({ keyId }) => keyId))]);
    for (const watch of open) if (!active.has(watch.keyId)) watch.onWake();
    const heads = await readHeads(db, [...new Set(open.flatMap(({ head }) => head?.conversationId ?? []))]);
    for (const { head, onWake } of open) if (head && heads.get(head.conversationId) !== head.seq) onWake();
  }

  async function poll(): Promise<void> {
    again = polling;
    if (polling || closed || watches.size === 0) return;
    polling = true;
    // While the database is down nobody can be suspended or append, and the next look comes within a second.
    await checkWatches().catch(() => {});
    polling = false;
    if (again) await poll();
  }

  const timer = setInterval(poll, POLL_MS).unref();

  return {
    add(watch) {
      watches.add(watch);
      if (closed && watch.head) watch.onWake();
      return () => void watches.delete(watch);
    },
    notice(payload) {
      if (payload === "") void poll();
      else for (const { head, onWake } of watches) if (head?.conversationId === payload) onWake();
    },
    size: () => watches.size,
    close() {
      closed = true;
      clearInterval(timer);
      for (const { head, onWake } of watches) if (head) onWake();
    },
  };
}
