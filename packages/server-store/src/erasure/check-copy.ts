import type { ErasureKey } from "@junior-sealed/crypto-envelope/erasure";
import { toHex } from "@junior-sealed/crypto-envelope/verify";
import { JuniorError } from "@junior-sealed/protocol";
import { sql } from "drizzle-orm";
import { type Database, pages } from "../database/database.ts";
import { BARE } from "../schema/erasure.ts";
import { conversationKeys } from "../schema/index.ts";
import { ErasureStopped, type KeyStore } from "./key-store.ts";
import { checkOwnStore, readState } from "./state.ts";

export interface CopyCheck {
  keys: number;
  /** Those that the key store opens, and those that never needed it. */
  opened: number;
}

type Row = { id: Buffer; generation: number; epoch: number; sealed: Buffer };

/** Only a store that is the copy's own, and says that it destroyed an epoch, counts as not opening it. */
async function survivingKeys(tx: Database, store: KeyStore | undefined): Promise<Map<number, ErasureKey>> {
  const state = await readState(tx);
  const keys = new Map<number, ErasureKey>();
  if (state.epoch === BARE) return keys;
  if (!store) throw new ErasureStopped("store_not_named");
  const { oldest } = await checkOwnStore(state, store);
  for (const [epoch, handle] of state.handles) if (epoch >= oldest) keys.set(epoch, await store.open(epoch, handle));
  return keys;
}

/** Tries every conversation key in a copy of the database, of any release, against the key store. It changes neither. */
export function checkCopy(db: Database, store: KeyStore | undefined): Promise<CopyCheck> {
  return db.transaction(
    async (tx) => {
      const { rows } = await tx.execute<{ ours: boolean; keys: boolean; erasure: boolean }>(sql`
        select to_regclass('junior_migrations') is not null as ours, to_regclass('junior_erasure') is not null as erasure,
          to_regclass('junior_keys.conversation_keys') is not null as keys`);
      const has = rows[0];
      if (!has?.ours) {
        throw new JuniorError("invalid_request", "That database is not one of Junior Sealed's. Check --database.");
      }
      const total = has.keys ? await tx.$count(conversationKeys) : 0;
      if (!has.keys || !has.erasure) return { keys: total, opened: total };

      const keys = await survivingKeys(tx, store);
      let opened = 0;
      const query = sql`select conversation_id as id, generation, epoch, sealed from ${conversationKeys}`;
      for await (const page of pages<Row>(tx, query)) {
        for (const { id, generation, epoch, sealed } of page) {
          if (epoch === BARE || keys.get(epoch)?.open(sealed, { conversationId: toHex(id), generation })) opened++;
        }
      }
      return { keys: total, opened };
    },
    { isolationLevel: "repeatable read", accessMode: "read only" },
  );
}
