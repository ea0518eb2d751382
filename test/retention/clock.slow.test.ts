// The embedded database has only its computer's clock. A wrong one must cost no history, and stop no retention.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { verifyBundle } from "@junior-sealed/audit";
import { openAdmin } from "@junior-sealed/server";
import { afterEach, expect, test, vi } from "vitest";
import { BY, refusal } from "../devices/test-support/owner.ts";
import { type Alone, workAlone } from "../erasure/test-support/alone.ts";
import { scratchFolder } from "../support/environment.ts";

const DAY_MS = 86_400_000;
afterEach(() => vi.useRealTimers());

/** Closes the app, sets the computer's clock to this many days from the true time, and starts it again. */
async function restartAt(days: number, { embedded, account }: Alone): Promise<Alone> {
  await embedded.close();
  vi.useRealTimers();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + days * DAY_MS, shouldAdvanceTime: true });
  return workAlone(account.vault);
}

/** The audit log's records of the clock, from a bundle that must pass. */
async function clockRecords({ serverHome }: Alone): Promise<string[]> {
  const [admin, dir] = [await openAdmin({ env: {}, home: serverHome }), join(scratchFolder(), "bundle")];
  const { publicKey } = await admin.audit(dir, BY).finally(admin.close);
  expect(await verifyBundle(dir, { key: publicKey })).toEqual({ ok: true, findings: [] });
  const records = readFileSync(join(dir, "log.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).record);
  return records.filter(({ kind }) => kind === "clock").map(({ action }) => action);
}

test("a start a year ahead deletes nothing, and once the clock is right history is back and expires on time", async () => {
  const before = await workAlone();
  const id = await before.start("From before the leap");

  const ahead = await restartAt(365, before);
  expect(await ahead.agent.conversations()).toEqual([]);
  expect(ahead.agent.lastListing?.auditProblem).toMatchObject(refusal("clock_skewed", /server clock confirm/));
  await expect(ahead.agent.history(id)).rejects.toMatchObject(refusal("conversation_expired", /not deleted until/));
  expect((await ahead.agent.status()).clock).toMatchObject({ ok: false });
  const during = await ahead.start("Written with the wrong date");

  const right = await restartAt(0, ahead);
  const listed = await right.agent.conversations();
  expect(listed.map((row) => row.id).sort()).toEqual([id, during].sort());
  for (const { expiresAt } of listed) expect(expiresAt).toBeLessThan(Date.now() + 14.1 * DAY_MS);
  expect(await right.agent.history(id)).toHaveLength(2);
  expect((await right.agent.status()).clock).toEqual({ ok: true });

  const later = await restartAt(15, right);
  expect(await later.agent.receipts()).toMatchObject(
    Array(2).fill({ reason: "expired", erasedAt: expect.any(Number) }),
  );
  expect(await clockRecords(later)).toEqual(["doubted", "corrected"]);
});

test("after a long absence the user confirms the date, and a date that was confirmed in error can be taken back", async () => {
  const before = await workAlone();
  const id = await before.start("From before the absence");

  const ahead = await restartAt(61, before);
  expect(await ahead.agent.receipts()).toEqual([]);
  await expect(ahead.agent.confirmClock(Date.now() - DAY_MS)).rejects.toThrow();
  await ahead.agent.confirmClock(Date.now());
  expect(await ahead.agent.receipts()).toMatchObject([{ conversationId: id, reason: "expired" }]);
  await ahead.start("Written under the confirmed date");

  // A clock that is set back revives nothing by itself, and `status` says that retention has stopped.
  const back = await restartAt(0, ahead);
  expect((await back.agent.status()).clock).toMatchObject({ ok: false, problem: { code: "clock_skewed" } });
  const admin = await openAdmin({ env: {}, home: back.serverHome });
  expect(await admin.confirmClock({ ...BY, time: Date.now() }).finally(admin.close)).toEqual({
    confirmed: true,
    purged: 0,
  });

  const later = await restartAt(15, back);
  expect(await later.agent.receipts()).toHaveLength(2);
  expect(await clockRecords(later)).toEqual(["doubted", "confirmed", "confirmed"]);
});
