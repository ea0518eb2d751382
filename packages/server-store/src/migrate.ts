import { fileURLToPath } from "node:url";
import { JuniorError } from "@junior-sealed/protocol";
import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import type { Database } from "./database/database.ts";
import { migrations } from "./schema/index.ts";

const KEY_SCHEMA_STATEMENT = /^\s*(CREATE SCHEMA|CREATE TABLE|ALTER TABLE|CREATE INDEX "\w+" ON) "junior_keys"/;

/** Brings the database up to this release, all or nothing. Replicas that start together take turns. */
export async function migrate(db: Database): Promise<void> {
  const known = readMigrationFiles({ migrationsFolder: fileURLToPath(new URL("../migrations", import.meta.url)) });
  await db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtext('junior_migrations'))`);
    const { rows } = await tx.execute<{ started: boolean; keys: boolean }>(sql`
      select exists (select from pg_tables where tablename = 'junior_migrations' and schemaname = current_schema) as started,
        exists (select from pg_namespace where nspname = 'junior_keys') as keys`);
    const applied = rows[0]?.started ? await tx.select().from(migrations) : [];
    if (applied.some(({ position, hash }) => known[position]?.hash !== hash)) {
      throw new JuniorError(
        "schema_too_new",
        "The database was set up by a newer version of Junior Sealed. Upgrade this server. Nothing was changed.",
      );
    }
    for (const [position, { sql: statements, hash }] of known.entries()) {
      if (position >= applied.length) {
        for (const statement of statements) await tx.execute(sql.raw(statement));
        await tx.insert(migrations).values({ position, hash });
      } else if (!rows[0]?.keys) {
        // A backup that left out the keys still has Receipts to show and Conversations to purge.
        for (const statement of statements.filter((text) => KEY_SCHEMA_STATEMENT.test(text))) {
          await tx.execute(sql.raw(statement));
        }
      }
    }
  });
}
