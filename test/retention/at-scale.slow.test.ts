import { join } from "node:path";
import { verifyBundle, writeBundle } from "@junior-sealed/audit";
import { exportAudit, loadAuditKey, openDatabase, purge } from "@junior-sealed/server-store";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../support/environment.ts";
import { seed } from "./test-support/seed.ts";

test("the embedded database purges several batches and exports several pages, and its bundle passes", async () => {
  const home = scratchFolder();
  const { db, close } = await openDatabase({ folder: join(home, "database") });
  onTestFinished(close);
  await seed(db, { stored: 410, events: 1, retentionSeconds: 1, deleted: 700 });
  await seed(db, { stored: 5, events: 2, retentionSeconds: 3600 });
  expect(await purge(db)).toBe(410);

  const dir = join(home, "bundle");
  const key = await loadAuditKey(db, home);
  const { publicKey } = await exportAudit(db, key, "IT desk", (snapshot) => writeBundle(snapshot, dir));
  expect(await verifyBundle(dir, { key: publicKey })).toEqual({ ok: true, findings: [] });
});
