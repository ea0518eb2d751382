import { type SQL, sql } from "drizzle-orm";
import { APPEND_ROUTINE } from "../conversations/append-routine.ts";

const SEALED_COLUMNS = [
  ['"junior_conversation_events"', "ciphertext"],
  ['"junior_sign_ons"', "sealed_device_code"],
  ['"junior_keys"."conversation_keys"', "sealed"],
  ['"junior_keys"."device_names"', "sealed"],
  ['"junior_keys"."older_keys"', "sealed"],
  ['"junior_keys"."pairing_messages"', "sealed"],
  ['"junior_keys"."wraps"', "wrap"],
];

/** What drizzle-kit cannot express. `scripts/generate-migration.ts` adds each to a migration. */
export const ROUTINES: SQL[] = [
  // ANALYZE would copy values into pg_statistic, where they outlive their rows. Setting the type clears earlier samples.
  // Ciphertext does not compress, and trying costs time.
  ...SEALED_COLUMNS.map(([table, name]) =>
    sql.raw(
      `ALTER TABLE ${table} ALTER "${name}" TYPE bytea, ALTER "${name}" SET STATISTICS 0, ALTER "${name}" SET STORAGE EXTERNAL`,
    ),
  ),
  APPEND_ROUTINE,
];
