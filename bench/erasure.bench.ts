// What erasure costs: two servers that differ only in having a key store, and rolls of a large table under load.
// JUNIOR_BENCH_KEYS sets the size of the larger roll.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Account, SealedConversation } from "@junior-sealed/client-vault";
import { type Figure, median, paired, timed } from "./measure.ts";
import { codec, contentAt, type Stage, setStage } from "./support/stage.ts";

const KEYS = Number(process.env.JUNIOR_BENCH_KEYS ?? 100_000);
const EVENTS = 2000;
const count = (value: number): string => value.toLocaleString("en-US");

async function workloads(stage: Stage): Promise<Record<"append" | "start" | "replay", () => Promise<unknown>>> {
  const account = await stage.enrol();
  const long = await stage.sealed(account, EVENTS);
  const conversation = await SealedConversation.open(account, await stage.sealed(account, 1), codec);
  await stage.query("vacuum analyze");
  return {
    async append() {
      for (let seq = 0; seq < 20; seq++)
        await conversation.append({ type: "user_message", stub: {}, content: contentAt(seq) });
      await conversation.settle();
    },
    start: () => stage.sealed(account, 1),
    replay: () => SealedConversation.open(account, long, codec),
  };
}

async function* overheads(erasing: Stage, bare: Stage): AsyncIterable<Figure> {
  const [ours, baseline] = [await workloads(erasing), await workloads(bare)];
  for (let round = 0; round < 10; round++) for (const side of [ours, baseline]) await side.append();
  yield { name: "append, 20 in a row", atMost: 1.05, ...(await paired(61, ours.append, baseline.append)) };
  yield {
    name: `replay of ${count(EVENTS)} events`,
    atMost: 1.05,
    ...(await paired(41, ours.replay, baseline.replay)),
  };
  yield { name: "a new Conversation, which stores a key", ...(await paired(101, ours.start, baseline.start)) };
}

/** Adds Conversations with one bare key each, which only a database that has erasure off accepts. */
async function addKeys(stage: Stage, { view }: Account, keys: number): Promise<void> {
  await stage.query(
    `with added as (
      insert into junior_conversations
        (id, account_id, head_seq, head_hash, history_version, settings_seq, retention_seconds, last_activity_at, created_at)
      select uuid_send(gen_random_uuid()), decode($1, 'hex'), 0, '', 0, 0, 86400, now(), now() from generate_series(1, $2)
      returning id
    ) insert into junior_keys.conversation_keys select id, 1, sha512(id) || substring(id for 8) from added`,
    [view.log.accountId, keys],
  );
  await stage.query("vacuum analyze");
}

/** A roll of this many keys, while a device appends as fast as it can. */
async function measureRoll(folder: string, keys: number): Promise<{ ms: number; mib: number; appends: number[] }> {
  const stage = await setStage();
  try {
    const [account, other] = [await stage.enrol(), await stage.enrol()];
    const conversation = await SealedConversation.open(account, await stage.sealed(account, 1), codec);
    await addKeys(stage, other, keys);
    const env = {
      ...stage.env,
      JUNIOR_ERASURE_STORE: `file:${join(folder, `${keys}.keys`)}`,
      JUNIOR_RESTORE_WINDOW: "0s",
    };
    const script = join(import.meta.dirname, "support", "roll-once.ts");
    const roll = async (): Promise<{ ms: number; mib: number }> =>
      JSON.parse((await promisify(execFile)(process.execPath, [script, stage.folder], { env })).stdout);
    // The first turns erasure on. The second opens every key as well as sealing it.
    await roll();
    let rolling = true;
    const rolled = roll().finally(() => {
      rolling = false;
    });
    const appends: number[] = [];
    while (rolling)
      appends.push(await timed(() => conversation.append({ type: "user_message", stub: {}, content: contentAt(0) })));
    await conversation.settle();
    return { ...(await rolled), appends };
  } finally {
    await stage.stop();
  }
}

export default async function* (): AsyncIterable<Figure> {
  const folder = mkdtempSync(join(tmpdir(), "junior-bench-"));
  try {
    const stages = [
      await setStage({ JUNIOR_ERASURE_STORE: `file:${join(folder, "erasure.keys")}` }),
      await setStage(),
    ] as const;
    try {
      yield* overheads(...stages);
    } finally {
      await Promise.all(stages.map((stage) => stage.stop()));
    }

    const [small, large] = [await measureRoll(folder, KEYS / 10), await measureRoll(folder, KEYS)];
    const seconds = ({ ms }: { ms: number }): string => `${(ms / 1000).toFixed(1)} s`;
    yield {
      name: `time for each key, rolling ${count(KEYS)} against ${count(KEYS / 10)}`,
      atMost: 1.3,
      value: large.ms / small.ms / 10,
      detail: `${seconds(large)} against ${seconds(small)}`,
    };
    yield {
      name: `memory, rolling ${count(KEYS)} keys`,
      unit: "MiB",
      atMost: 512,
      value: large.mib,
      detail: `${small.mib.toFixed(0)} MiB for a tenth of them`,
    };
    yield {
      name: "the slowest append during that roll",
      unit: "ms",
      value: Math.max(...large.appends),
      detail: `${count(large.appends.length)} appends, median ${median(large.appends).toFixed(1)} ms`,
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
