import { randomBytes } from "node:crypto";
import { link, mkdir, open, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type AuditSigner, auditSigner, fromHex } from "@junior-sealed/crypto-envelope/verify";
import { hashSchema, JuniorError } from "@junior-sealed/protocol";
import { errorCode, syncFolder } from "@junior-sealed/system/files";
import type { Database } from "../database/database.ts";
import { auditKey } from "../schema/retention.ts";

const KEY_FILE = "audit.key";

/** The file appears whole, is on disk before the database names it, and never replaces one that is there. */
async function createKeyFile(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomBytes(8).toString("hex")}`;
  const file = await open(draft, "wx", 0o600);
  try {
    await file.writeFile(`${randomBytes(32).toString("hex")}\n`);
    await file.sync();
    await link(draft, path);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
  await syncFolder(dirname(path));
}

function refusal(path: string, cause: string): JuniorError {
  return new JuniorError(
    "audit_key_mismatch",
    `The audit key ${path} ${cause}, so nothing can be signed. Copy ${KEY_FILE} there from the JUNIOR_SERVER_HOME ` +
      "of the server that first used this database, or from its backup.",
  );
}

async function readKeyFile(path: string): Promise<AuditSigner | undefined> {
  let seed: string;
  try {
    seed = (await readFile(path, "utf8")).trim();
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    throw refusal(path, `cannot be read (${errorCode(error)})`);
  }
  if (!hashSchema.safeParse(seed).success) throw refusal(path, "is damaged");
  return auditSigner(fromHex(seed));
}

async function recordedKey(db: Database): Promise<string | undefined> {
  return (await db.select().from(auditKey))[0]?.publicKey;
}

/**
 * The audit key in the server's `home`. A database that has none yet takes this one, made if need be. Throws
 * `audit_key_mismatch`, saying what to copy, when the file is missing or is not the key that the database names.
 */
export async function loadAuditKey(db: Database, home: string): Promise<AuditSigner> {
  const path = join(home, KEY_FILE);
  const isFirst = (await recordedKey(db)) === undefined;
  if (isFirst && !(await readKeyFile(path))) await createKeyFile(path);
  const key = await readKeyFile(path);
  if (!key) throw refusal(path, "is missing");
  if (isFirst) await db.insert(auditKey).values({ publicKey: key.publicKey }).onConflictDoNothing();
  if (key.publicKey !== (await recordedKey(db))) throw refusal(path, "is not the one that this database uses");
  return key;
}
