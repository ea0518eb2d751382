import { isDeepStrictEqual } from "node:util";
import { hasCode, JuniorError, type Policy } from "@junior-sealed/protocol";
import type { ErasureSettings } from "@junior-sealed/server-store";
import { probeStorage, storageFault } from "@junior-sealed/system/files";
import type { Listener } from "../http/listen.ts";
import { SILENT } from "../log.ts";
import { readPolicy } from "../settings.ts";
import { askOwner, findOwner, type OwnerAddress, type Ownership } from "./ownership.ts";

const INVITE_ATTEMPTS = 5;

export interface EmbeddedServer {
  /** Where the server is now. Ask again after any failure to connect: an owner that has gone is replaced. */
  url(): Promise<string>;
  invite(): Promise<string>;
  close(): Promise<void>;
}

/** A device's own server, shared by all its processes. Nothing is loaded or opened until it is needed. */
export function openEmbeddedServer({ home, env }: { home: string; env: NodeJS.ProcessEnv }): EmbeddedServer {
  let own: (Listener & OwnerAddress) | undefined;
  let finding: Promise<OwnerAddress> | undefined;
  let closed = false;

  /**
   * The server's messages are written for an operator. Someone who works alone is told what is wrong with their disk.
   */
  function explain(error: unknown): never {
    try {
      probeStorage(home);
    } catch (cause) {
      throw storageFault(cause, home) ?? error;
    }
    throw hasCode(error, "server_storage_full") ? storageFault({ code: "ENOSPC" }, home) : error;
  }

  async function findOrServe(): Promise<OwnerAddress> {
    if (closed) throw new JuniorError("cancelled", "Junior Sealed is closing.");
    if (own) return own;
    const policy = readPolicy(env);
    const found = await findOwner(home);
    if (!("release" in found)) {
      if (!env.JUNIOR_POLICY || isDeepStrictEqual(found.policy, policy)) return found;
      throw new JuniorError(
        "invalid_policy",
        "Junior Sealed is already running here under another policy, so JUNIOR_POLICY cannot apply. Close it and try again.",
      );
    }
    own = { ...(await serve(found, policy).catch(explain)), secret: found.secret, pid: process.pid };
    return own;
  }

  async function serve(database: Ownership, policy: Policy): Promise<Listener> {
    const { runEmbeddedServer } = await import("../run-server.ts");
    const { erasureSettings } = await import("../erasure-settings.ts");
    let erasure: ErasureSettings;
    try {
      erasure = erasureSettings(env, home);
    } catch (error) {
      database.release();
      throw error;
    }
    return runEmbeddedServer({ database, home, policy, log: SILENT, erasureSettings: erasure });
  }

  function find(): Promise<OwnerAddress> {
    finding ??= findOrServe().finally(() => {
      finding = undefined;
    });
    return finding;
  }

  return {
    url: async () => (await find()).url,
    async invite() {
      for (let attempt = 1; ; attempt++) {
        try {
          return (await askOwner(await find(), "inviteLocally", {})) as string;
        } catch (error) {
          if (attempt === INVITE_ATTEMPTS || !hasCode(error, "server_unreachable", "server_unavailable"))
            explain(error);
        }
      }
    },
    async close() {
      closed = true;
      await finding?.catch(() => {});
      await own?.close();
    },
  };
}
