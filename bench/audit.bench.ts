// The purge, the export and `audit verify`, on PostgreSQL with fsync on. Each runs in a child process of its own, which
// reports its time (without start-up) and its peak resident memory. Linearity is the time for each item at full size
// over the same at a quarter of it: 1 is linear, and 4 would be quadratic.
// The memory includes loading the store and Drizzle, also for the verifier, which needs neither.
// The purge deletes 10,000 Conversations of 3 sealed events each, and vacuums. The log of 100,000 records holds 45,000
// deleted Conversations, with two records each, and 10,000 stored ones of 3 events each.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { verifyBundle, writeBundle } from "@junior-sealed/audit";
import { type Database, exportAudit, loadAuditKey, openDatabase, purge } from "@junior-sealed/server-store";
import { seed } from "../test/retention/test-support/seed.ts";
import { type Postgres, startPostgres } from "../test/support/postgres.ts";
import { type Figure, timed } from "./measure.ts";
import { peakMib } from "./support/peak-memory.js";

interface Job {
  name: "purge" | "export" | "verify";
  url: string;
  home: string;
  conversations: number;
}

interface Cost {
  ms: number;
  mib: number;
}

async function withDatabase<Result>(url: string, work: (db: Database) => Promise<Result>): Promise<Result> {
  const { db, close } = await openDatabase({ url });
  return work(db).finally(close);
}

async function perform({ name, url, home, conversations }: Job): Promise<Cost> {
  const dir = join(home, "bundle");
  const ms = await withDatabase(url, async (db) => {
    const key = await loadAuditKey(db, home);
    const jobs = {
      purge: async () => (await purge(db)) === conversations,
      export: async () => (await exportAudit(db, key, "bench", (from) => writeBundle(from, dir))).findings.length === 0,
      verify: async () => (await verifyBundle(dir, { key: key.publicKey })).ok,
    };
    return timed(async () => {
      if (!(await jobs[name]())) throw new Error(`The ${name} gave a wrong result.`);
    });
  });
  return { ms, mib: peakMib() };
}

async function inChild(job: Job): Promise<Cost> {
  return JSON.parse((await promisify(execFile)(process.execPath, [import.meta.filename, JSON.stringify(job)])).stdout);
}

async function measure(postgres: Postgres, share: number): Promise<Record<Job["name"], Cost>> {
  const home = mkdtempSync(join(tmpdir(), "junior-bench-"));
  const conversations = 10_000 * share;
  try {
    const url = await postgres.createDatabase();
    const job = { url, home, conversations };
    await withDatabase(url, (db) =>
      seed(db, { stored: conversations, events: 3, retentionSeconds: 3600, deleted: 45_000 * share }),
    );
    const [exported, verified] = [await inChild({ ...job, name: "export" }), await inChild({ ...job, name: "verify" })];
    await postgres.query(url, "update junior_conversations set retention_seconds = 1");
    return { export: exported, verify: verified, purge: await inChild({ ...job, name: "purge" }) };
  } finally {
    rmSync(home, { recursive: true });
  }
}

export default async function* (): AsyncIterable<Figure> {
  const postgres = await startPostgres({ fsync: true });
  try {
    const [quarter, full] = [await measure(postgres, 0.25), await measure(postgres, 1)];
    for (const [name, what] of [
      ["purge", "Purging 10,000 Conversations"],
      ["export", "Exporting 100,000 records"],
      ["verify", "Verifying 100,000 records"],
    ] as const) {
      const [small, large] = [quarter[name], full[name]];
      const detail = `${large.ms.toFixed(0)} ms against ${small.ms.toFixed(0)} ms for a quarter`;
      yield { name: `${what}, time for each`, value: large.ms / small.ms / 4, atMost: 1.5, detail };
      yield {
        name: `${what}, peak memory`,
        value: large.mib,
        unit: "MiB",
        atMost: 512,
        detail: `${small.mib.toFixed(0)} MiB for a quarter`,
      };
    }
  } finally {
    await postgres.stop();
  }
}

if (process.argv[1] === import.meta.filename)
  console.log(JSON.stringify(await perform(JSON.parse(process.argv[2] ?? ""))));
