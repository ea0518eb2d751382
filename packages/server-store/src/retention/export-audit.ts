import type { AuditSigner } from "@junior-sealed/crypto-envelope/verify";
import type { AuditSnapshot, SnapshotConversation, SnapshotEvent } from "@junior-sealed/protocol";
import { type SQL, sql } from "drizzle-orm";
import { type Database, pages } from "../database/database.ts";
import { readLogEnd, recordAudit } from "./audit-log.ts";
import { signLogEnd } from "./proofs.ts";

const milliseconds = (column: string): SQL => sql.raw(`(extract(epoch from ${column}) * 1000)::float8`);

const RECORDS = sql`
  select position::float8 as index, encode(substring(subtrees for 32), 'hex') as leaf, record
  from junior_audit_log order by position`;

const CONVERSATIONS = sql`
  select encode(id, 'hex') as id, encode(account_id, 'hex') as "accountId",
    json_build_object('seq', head_seq, 'hash', encode(head_hash, 'hex')) as head,
    ${milliseconds("last_activity_at")} as "lastActivityAt", retention_seconds as "retentionSeconds"
  from junior_conversations order by junior_conversations.id`;

// No valid stub or header comes near these lengths. An oversized one is cut, so that it cannot exhaust the audit's
// memory.
const EVENTS = sql`
  select encode(conversation_id, 'hex') as "conversationId", seq, history_version as "historyVersion",
    schema_version as "schemaVersion", encode(idempotency_key, 'hex') as "idempotencyKey", left(type, 100) as type,
    left(payload::text, 16384) as payload, ${milliseconds("created_at")} as "createdAt",
    encode(author_device_id, 'hex') as "authorDeviceId", substring(header for 16384) as header, commitment,
    event_hash as "eventHash", octet_length(signature) as "signatureBytes",
    coalesce(octet_length(ciphertext), 0) as "ciphertextBytes"
  from junior_conversation_events order by conversation_id, seq`;

// From the catalog: information_schema hides the tables that this role may not read, and all materialised views.
const TABLES = sql`
  select nspname || '.' || relname as name, coalesce((
    select json_agg(json_build_object(
      'name', attname, 'type', format_type(atttypid, null),
      'sampled', attstattarget is distinct from 0 or exists (
        select from pg_stats where schemaname = nspname and tablename = relname and pg_stats.attname = pg_attribute.attname
      )
    ) order by attnum)
    from pg_attribute where attrelid = pg_class.oid and attnum > 0 and not attisdropped
  ), '[]') as columns
  from pg_class join pg_namespace on pg_namespace.oid = relnamespace
  where relkind in ('r', 'p', 'm', 'f') and pg_class.oid >= 16384
  union all
  select 'pg_catalog.pg_largeobject', '[]' where exists (select from pg_largeobject_metadata)
  order by name`;

/**
 * Records the export, then lends `write` one snapshot of the database, valid until `write` resolves. This package
 * cannot import the audit package, so `server audit` joins the two:
 *
 *     exportAudit(db, await loadAuditKey(db, home), by, (snapshot) => writeBundle(snapshot, out, { from, to }))
 */
export async function exportAudit<Result>(
  db: Database,
  key: AuditSigner,
  by: string,
  write: (snapshot: AuditSnapshot) => Promise<Result>,
): Promise<Result> {
  await db.transaction((tx) => recordAudit(tx, { kind: "admin", action: "exported", accountId: null, by }));
  return db.transaction(
    async (tx) =>
      write({
        publicKey: key.publicKey,
        checkpoint: signLogEnd(key, await readLogEnd(tx)),
        tables: (await tx.execute<AuditSnapshot["tables"][number]>(TABLES)).rows,
        records: () => pages(tx, RECORDS),
        conversations: () => pages<SnapshotConversation>(tx, CONVERSATIONS),
        events: () => pages<SnapshotEvent>(tx, EVENTS),
        signManifest: key.signManifest,
      }),
    { isolationLevel: "repeatable read", accessMode: "read only" },
  );
}
