// Devices write without pause through two replica processes while everything under them fails, all on loopback.
// JUNIOR_SOAK=full runs 200 Conversations through three rounds of faults. JUNIOR_SOAK_SEED picks other faults.
import { hash } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Account } from "@junior-sealed/client-vault";
import { hasCode } from "@junior-sealed/protocol";
import { expect, onTestFinished, type TestContext, test } from "vitest";
import { scratchFolder } from "../support/environment.ts";
import { needPostgres } from "../support/postgres.ts";
import { type TeamServer, teamServer, waitFor } from "../support/product.ts";
import { enrolDevice, type Notes, note, reopen, startNotes } from "./test-support/devices.ts";
import { startPgBouncer } from "./test-support/pgbouncer.ts";
import { startStandbyPair } from "./test-support/standby-pair.ts";
import { startSwitchboard } from "./test-support/switchboard.ts";

const FULL = process.env.JUNIOR_SOAK === "full";
const SIZE = FULL ? { accounts: 8, conversations: 200, rounds: 3 } : { accounts: 2, conversations: 16, rounds: 1 };
const SEED = Number(process.env.JUNIOR_SOAK_SEED ?? 8);
const LIMIT_MS = FULL ? 900_000 : 240_000;
const SIZES = [300, 300, 300, 4000, 30_000];

/** Numbers below a bound. The same seed gives the same faults in the same order; their timing is the machine's. */
function dice(seed: number): (bound: number) => number {
  let rolls = 0;
  return (bound) => hash("sha256", `${seed} ${rolls++}`, "buffer").readUInt32BE() % bound;
}

interface Run {
  acknowledged: number;
  /** Writers finish the event in hand. */
  stopped: boolean;
  /** The test is over, so they give up even that. */
  abandoned: boolean;
}

interface Written {
  account: Account;
  id: string;
  texts: string[];
}

/** Tries again after an outage. Any other error, such as a rollback or a 500, fails the soak. */
async function outlast<T>(run: Run, work: (again: boolean) => Promise<T>): Promise<T> {
  for (let again = false; ; again = true) {
    try {
      return await work(again);
    } catch (error) {
      if (run.abandoned || !hasCode(error, "server_unreachable", "server_unavailable")) throw error;
      await sleep(100);
    }
  }
}

/** Every other Conversation writes as a Turn does, under a lease. */
async function write(run: Run, account: Account, index: number): Promise<Written> {
  let notes: Notes = await outlast(run, () => startNotes(account));
  const texts = ["start"];
  while (!run.stopped) {
    const text = `${index}.${texts.length}`;
    const draft = note(text, SIZES[(index + texts.length) % SIZES.length], index % 2 ? "turn_started" : "user_message");
    await outlast(run, async (again) => {
      if (again) notes = await reopen(account, notes.id);
      if (index % 2) await notes.withLease(async (lease) => notes.events.includes(text) || notes.append(draft, lease));
      else await (again ? notes.flush() : notes.append(draft));
    });
    texts.push(text);
    run.acknowledged++;
  }
  await notes.settle();
  return { account, id: notes.id, texts };
}

async function soak(context: TestContext, pooled: boolean): Promise<void> {
  needPostgres(context);
  const [roll, chance] = [dice(SEED + Number(pooled)), dice(SEED)];
  const database = await startStandbyPair();
  const env = {
    DATABASE_URL: pooled ? await startPgBouncer(context, database.url, 8) : database.url,
    JUNIOR_SERVER_HOME: scratchFolder(),
    JUNIOR_POLICY: join(import.meta.dirname, "test-support", "unlimited.json"),
  };
  const replicas = await Promise.all([teamServer(env), teamServer(env)]);
  const [admin] = replicas;
  const balancer = await startSwitchboard(() => Number(new URL((replicas[chance(2)] as TeamServer).url).port));
  const accounts: Account[] = [];
  while (accounts.length < SIZE.accounts) {
    const { code } = await admin.json(["server", "invite", `counsel${accounts.length}@example.com`]);
    accounts.push(await enrolDevice(`http://127.0.0.1:${balancer.port}`, code));
  }

  const run: Run = { acknowledged: 0, stopped: false, abandoned: false };
  onTestFinished(() => void Object.assign(run, { stopped: true, abandoned: true }));
  let lostAnswers = 0;
  balancer.losesAnswer = () => chance(40) === 0 && ++lostAnswers > 0;
  const writers = Promise.all(
    Array.from({ length: SIZE.conversations }, (_, index) =>
      write(run, accounts[(index >> 1) % SIZE.accounts] as Account, index),
    ),
  );
  function progress(): () => boolean {
    const target = run.acknowledged + 2 * SIZE.conversations;
    return () => run.acknowledged >= target;
  }
  const faults: Record<string, () => unknown> = {
    "kill a replica": () => replicas[roll(2)]?.restart(),
    "kill both replicas": () => Promise.all(replicas.map((replica) => replica.restart())),
    "cut the devices off": balancer.cut,
    "cut the database off": database.cutConnections,
    "crash PostgreSQL": database.crashAndRestart,
    "fail over": () => database.failOver(progress()),
  };
  const history: string[] = [];
  async function inflict(): Promise<void> {
    for (let round = 0; round < SIZE.rounds; round++) {
      if (round > 0) await database.rebuildStandby();
      // A failover uses up the standby, so it ends the round.
      const names = Object.keys(faults).slice(0, -1);
      const order = [...names].map(() => names.splice(roll(names.length), 1)[0] as string);
      for (const name of [...order, "fail over"]) {
        await waitFor(progress());
        history.push(name);
        await faults[name]?.();
      }
    }
    await waitFor(progress());
    balancer.losesAnswer = () => false;
    run.stopped = true;
  }
  const [written] = await Promise.all([writers, inflict()]);

  for (const { account, id, texts } of written) {
    const notes = await reopen(account, id);
    // Anything still in the outbox would land now, and show as doubled.
    await notes.withLease(async () => {});
    expect(notes.events, `after: ${history.join(", ")}`).toEqual(texts);
  }
  const [stored] = await database.query<{ events: number }>(
    "select count(*)::integer as events from junior_conversation_events where seq > 0",
  );
  expect(stored?.events).toBe(run.acknowledged);
  expect(lostAnswers).toBeGreaterThan(0);
  const logs = replicas.map((replica) => replica.logs()).join("");
  expect(logs).toContain('"code":"server_unavailable"');
  expect(logs.split("\n").filter((line) => line.includes('"server_error"'))).toEqual([]);
  if (FULL) console.log({ ...SIZE, pooled, seed: SEED, events: run.acknowledged, faults: history.length, lostAnswers });
}

test("no acknowledged event is lost or doubled, whatever fails", { timeout: LIMIT_MS }, (context) =>
  soak(context, false),
);
test("nor through PgBouncer in transaction mode", { timeout: LIMIT_MS }, (context) => soak(context, true));
