// What sealing costs, beside a plaintext twin that uses the same server process, middleware, PostgreSQL (fsync on) and
// client link. Replay is a cold open: fetch, verify, unseal, parse and check the pin. An append is the whole path: sync
// to the outbox, seal, sign, commit, and its share of pinning. Events are 70% 300 B, 25% 4 KB and 5% 30 KB.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Account, randomId, rotateKeys, SealedConversation } from "@junior-sealed/client-vault";
import { openEvent } from "@junior-sealed/crypto-envelope/seal";
import type { SealedEvent } from "@junior-sealed/protocol";
import { fetchStateAndKeys } from "../packages/client-vault/src/conversations/conversation-state.ts";
import { eventPages } from "../packages/client-vault/src/conversations/event-pages.ts";
import { eventHashOf } from "../packages/crypto-envelope/src/verify/header.ts";
import { type Figure, median, paired, timed } from "./measure.ts";
import { type Appender, plaintextAppender, replayPlaintext } from "./support/plaintext-client.ts";
import { codec, contentAt, type Stage, setStage } from "./support/stage.ts";

const [EVENTS, MANY_EVENTS, CONVERSATIONS] = [10_000, 100_000, 50];

async function replay(account: Account, id: string, events: number): Promise<void> {
  if ((await SealedConversation.open(account, id, codec)).events.length !== events)
    throw new Error("Events are missing.");
}

async function sealedAppender(stage: Stage, account: Account): Promise<Appender> {
  const conversation = await SealedConversation.open(account, await stage.sealed(account, 1), codec);
  return {
    append: (content) => conversation.append({ type: "user_message", stub: {}, content }),
    settle: () => conversation.settle(),
  };
}

/** Twenty appends hold one whole round of the sizes. */
async function appendTwenty({ append, settle }: Appender): Promise<void> {
  for (let seq = 0; seq < 20; seq++) await append(contentAt(seq));
  await settle();
}

async function* appends(stage: Stage): AsyncIterable<Figure> {
  const account = await stage.enrol();
  const plain = async (outbox: boolean): Promise<Appender> =>
    plaintextAppender(account, await stage.plaintext(account, 1), outbox ? join(stage.folder, randomId()) : undefined);
  const [sealed, durable, bare] = [await sealedAppender(stage, account), await plain(true), await plain(false)];
  for (let round = 0; round < 20; round++) for (const appender of [sealed, durable, bare]) await appendTwenty(appender);
  yield {
    name: "append, 20 in a row",
    atMost: 1.5,
    ...(await paired(
      41,
      () => appendTwenty(sealed),
      () => appendTwenty(durable),
    )),
  };
  yield {
    name: "append, against plaintext with no outbox",
    ...(await paired(
      21,
      () => appendTwenty(sealed),
      () => appendTwenty(bare),
    )),
  };

  const [allSealed, allPlain]: [Appender[], Appender[]] = [[], []];
  for (let count = 0; count < CONVERSATIONS; count++) {
    allSealed.push(await sealedAppender(stage, account));
    allPlain.push(await plain(true));
  }
  const together = (appenders: Appender[]) => () => Promise.all(appenders.map(appendTwenty));
  const { value, detail } = await paired(7, together(allSealed), together(allPlain));
  yield { name: `append rate, ${CONVERSATIONS} Conversations at once`, atLeast: 0.65, value: 1 / value, detail };
}

async function rotationMemory(account: Account): Promise<number> {
  const script = join(import.meta.dirname, "support", "rotate-once.ts");
  return Number((await promisify(execFile)(process.execPath, [script, account.vault.home])).stdout);
}

/** A step of a Turn: one append of our own, and one event from elsewhere fetched and opened. */
async function stepper(account: Account, id: string): Promise<{ step: () => Promise<void>; opened: () => number }> {
  let opened = 0;
  const counting = { ...codec, decode: (event: Parameters<typeof codec.decode>[0]) => ++opened && codec.decode(event) };
  const [reader, writer] = [
    await SealedConversation.open(account, id, counting),
    await SealedConversation.open(account, id, codec),
  ];
  async function step(): Promise<void> {
    opened = 0;
    await writer.append({ type: "user_message", stub: {}, content: contentAt(0) });
    await writer.settle();
    await reader.sync();
  }
  return { step, opened: () => opened };
}

async function* histories(stage: Stage): AsyncIterable<Figure> {
  const account = await stage.enrol();
  const [sealed, plain] = [await stage.sealed(account, EVENTS), await stage.plaintext(account, EVENTS)];
  await stage.query("vacuum analyze");
  const [{ stored }] = await stage.query<{ stored: string }>(
    "select pg_total_relation_size('junior_conversation_events') as stored",
  );
  const raw = Array.from({ length: EVENTS }, (_, seq) => contentAt(seq).length).reduce((sum, size) => sum + size);
  const mb = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;
  yield {
    name: "storage, with indexes",
    atMost: 1.6,
    value: Number(stored) / raw,
    detail: `${mb(Number(stored))} for ${mb(raw)} of content`,
  };
  const replayOurs = (): Promise<void> => replay(account, sealed, EVENTS);
  yield {
    name: "replay of 10,000 events",
    atMost: 1.25,
    ...(await paired(21, replayOurs, () => replayPlaintext(account, plain))),
  };

  const { keys } = await fetchStateAndKeys(account, sealed);
  const fetched: SealedEvent[] = [];
  for await (const page of eventPages(account.link, sealed, 0, EVENTS)) fetched.push(...page);
  const decryptAndHash = (): void => {
    for (const event of fetched) {
      eventHashOf(event.header, event.commitment);
      if (!openEvent(event, keys.keyFor(event.generation))) throw new Error("An event does not open.");
    }
  };
  yield {
    name: "only decrypting and hashing those events, against the whole plaintext replay",
    ...(await paired(11, decryptAndHash, () => replayPlaintext(account, plain))),
  };

  // Only the last signature of each author's run is checked, so a change of author at every event is the worst case.
  const shared = await stage.enrol();
  const alternating = await stage.sealed(shared, EVENTS, await stage.addDevice(shared));
  await stage.query("vacuum analyze");
  yield {
    name: "the same, when two devices write alternate events",
    ...(await paired(
      7,
      () => replay(shared, alternating, EVENTS),
      () => replayPlaintext(account, plain),
    )),
  };

  yield {
    name: "rotation of 10,000 events, against their replay",
    atMost: 2.5,
    ...(await paired(7, () => rotateKeys(account), replayOurs)),
  };

  const large = await stage.enrol();
  const many = await stage.sealed(large, MANY_EVENTS);
  await stage.query("vacuum analyze");
  const times = { few: [] as number[], many: [] as number[] };
  for (let run = 0; run < 3; run++) {
    times.many.push(await timed(() => replay(large, many, MANY_EVENTS)));
    times.few.push(await timed(replayOurs));
  }
  const [few, all] = [median(times.few), median(times.many)];
  const detail = `${all.toFixed(0)} ms against ${few.toFixed(0)} ms`;
  yield { name: "replay time an event, 100,000 against 10,000", atMost: 1.25, value: all / few / 10, detail };

  const [small, big] = [await rotationMemory(account), await rotationMemory(large)];
  yield {
    name: "rotation's memory, 100,000 against 10,000",
    atMost: 1.25,
    value: big / small,
    detail: `${big.toFixed(0)} MiB against ${small.toFixed(0)} MiB`,
  };

  const [long, short] = [await stepper(large, many), await stepper(account, await stage.sealed(account, 100))];
  yield {
    name: "a step at 100,000 events, against one at 100",
    atMost: 1.25,
    ...(await paired(51, long.step, short.step)),
  };
  yield { name: "events that such a step opens", atMost: 1, unit: "event", value: long.opened(), detail: "counted" };
}

export default async function* sealing(): AsyncIterable<Figure> {
  for (const part of [histories, appends]) {
    const stage = await setStage();
    try {
      yield* part(stage);
    } finally {
      await stage.stop();
    }
  }
}
