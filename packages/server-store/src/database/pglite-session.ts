import type { PGlite, Transaction } from "@electric-sql/pglite";
import { ConnectError } from "./database.ts";

type Queries = Pick<Transaction, "query">;

/** What Drizzle needs of PGlite. */
export interface Session extends Queries {
  transaction<T>(work: (tx: Queries) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

/**
 * PGlite, started again after a crash. A full disk under the write-ahead log makes PostgreSQL panic, and any further
 * statement, even the ROLLBACK that PGlite's own transactions send, would then hang this process for good.
 */
export async function openSession(start: () => Promise<PGlite>): Promise<Session> {
  let client: PGlite | undefined = await start();
  let queue: Promise<unknown> = Promise.resolve();
  let closed = false;

  function enqueue<T>(work: () => Promise<T>): Promise<T> {
    const result = queue.then(work);
    queue = result.catch(() => {});
    return result;
  }

  const query: Queries["query"] = async (...args) => {
    if (!client) throw new ConnectError("The embedded database has stopped.");
    try {
      return await client.query(...args);
    } catch (error) {
      const { severity } = error as { severity?: string };
      if (severity === "PANIC" || severity === "FATAL" || error instanceof WebAssembly.RuntimeError) client = undefined;
      throw error;
    }
  };

  function whenRunning<T>(work: () => Promise<T>): Promise<T> {
    return enqueue(async () => {
      if (!closed) {
        client ??= await start().catch((cause: unknown) => {
          throw new ConnectError("The embedded database did not start.", { cause });
        });
      }
      return work();
    });
  }

  return {
    query: (...args) => whenRunning(() => query(...args)),
    transaction: (work) =>
      whenRunning(async () => {
        await query("begin");
        try {
          const result = await work({ query });
          await query("commit");
          return result;
        } catch (error) {
          if (client) await query("rollback");
          throw error;
        }
      }),
    close: () =>
      enqueue(async () => {
        const last = client;
        [client, closed] = [undefined, true];
        await last?.close();
      }),
  };
}
