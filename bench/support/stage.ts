// PostgreSQL with fsync on, the server in its own process, and accounts with long histories.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  type Account,
  type Codec,
  enrolByRecovery,
  enrolNewAccount,
  randomId,
  SealedConversation,
  takeRecoveryKey,
  Vault,
} from "@junior-sealed/client-vault";
import { prepareEvent, sealEvent } from "@junior-sealed/crypto-envelope/seal";
import { fromHex, toHex } from "@junior-sealed/crypto-envelope/verify";
import { decodeEvent, draftOf, type HistoryEvent } from "@junior-sealed/replay";
import { openAdmin } from "@junior-sealed/server";
import { fetchStateAndKeys } from "../../packages/client-vault/src/conversations/conversation-state.ts";
import { startPostgres } from "../../test/support/postgres.ts";
import { PLAINTEXT_SCHEMA } from "./plaintext-client.ts";

export const PASSPHRASE = "harbour lantern quarry";
const unused = (): Promise<never> => Promise.reject(new Error("There is no embedded server here."));
export const embedded = { url: unused, invite: unused };
export const codec: Codec<HistoryEvent> = { decode: decodeEvent, stillValid: () => true };

const PROSE =
  "The Supplier shall indemnify the Customer against all losses arising from a breach of clause 11.1. ".repeat(320);

/** 70% of 300 B, 25% of 4 KB and 5% of 30 KB, evenly mixed. */
export function contentAt(seq: number): Buffer {
  const size = seq % 20 === 7 ? 30_000 : seq % 4 === 1 ? 4000 : 300;
  return Buffer.from(JSON.stringify({ text: PROSE.slice(seq % 100, (seq % 100) + size - 11) }));
}

export interface Stage {
  folder: string;
  /** The server's settings. */
  env: NodeJS.ProcessEnv;
  query<Row>(text: string, values?: unknown[]): Promise<Row[]>;
  enrol(): Promise<Account>;
  /** A second device of the same account. */
  addDevice(account: Account): Promise<Account>;
  /** A sealed Conversation of this many events, loaded in bulk. With `other`, that device writes every second event. */
  sealed(account: Account, events: number, other?: Account): Promise<string>;
  plaintext(account: Account, events: number): Promise<string>;
  stop(): Promise<void>;
}

export async function setStage(settings: NodeJS.ProcessEnv = {}): Promise<Stage> {
  const postgres = await startPostgres({ fsync: true });
  const folder = mkdtempSync(join(tmpdir(), "junior-bench-"));
  writeFileSync(join(folder, "policy.json"), JSON.stringify({ requestsPerMinute: 1e9 }));
  const env = {
    DATABASE_URL: await postgres.createDatabase(),
    JUNIOR_POLICY: join(folder, "policy.json"),
    JUNIOR_LOG_LEVEL: "error",
    ...settings,
  };
  const query: Stage["query"] = (text, values) => postgres.query(env.DATABASE_URL, text, values);
  const server = spawn(process.execPath, [join(import.meta.dirname, "plaintext-server.ts"), folder], {
    env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const serverUrl = String(await once(server.stdout, "data")).trim();
  await query(PLAINTEXT_SCHEMA);

  const enrolment = { embedded, serverUrl, deviceName: "Benchmark" };
  const newVault = (): Promise<Vault> => Vault.open(join(folder, randomId()), { passphrase: PASSPHRASE });

  function* batches(events: number): Iterable<number[]> {
    for (let from = 1; from < events; from += 2000)
      yield Array.from({ length: Math.min(2000, events - from) }, (_, index) => from + index);
  }

  return {
    folder,
    env,
    query,
    async enrol() {
      const admin = await openAdmin({ env, home: folder });
      const code = await admin.invite(`${randomId()}@example.com`, { by: "benchmark" }).finally(admin.close);
      return enrolNewAccount(await newVault(), { ...enrolment, invite: async () => code });
    },
    async addDevice(account) {
      let recoveryKey = "";
      await takeRecoveryKey(account, (key) => {
        recoveryKey = key;
      });
      return enrolByRecovery(newVault, { ...enrolment, recoveryKey });
    },
    async sealed(account, events, other = account) {
      const first = draftOf(
        "conversation_created",
        { retentionSeconds: 86_400 },
        { title: "Benchmark", grant: null, removedRules: [] },
      );
      const { id } = await SealedConversation.create(account, first, codec);
      const { state, keys } = await fetchStateAndKeys(account, id);
      const { key } = keys.forWriting();
      const fixed = {
        accountId: keys.log.accountId,
        conversationId: id,
        historyVersion: 0,
        logHead: keys.log.head,
        time: Date.now(),
      };
      let previousHash = state.head.hash;
      for (const seqs of batches(events)) {
        const rows = seqs.map((seq) => {
          const pending = prepareEvent({ type: "user_message", stub: {}, content: contentAt(seq) });
          const author = (seq % 2 ? other : account).identity;
          const event = sealEvent(pending, { position: { ...fixed, seq, previousHash }, key, author });
          previousHash = toHex(event.eventHash);
          return [
            fromHex(author.id),
            fromHex(pending.idempotencyKey),
            event.header,
            event.commitment,
            event.eventHash,
            event.signature,
            event.ciphertext,
          ];
        });
        const columns = [0, 1, 2, 3, 4, 5, 6].map((column) =>
          rows.map((row) => Buffer.from(row[column] as Uint8Array)),
        );
        await query(
          `insert into junior_conversation_events (conversation_id, key_generation, history_version, schema_version, type,
             payload, created_at, seq, author_device_id, idempotency_key, header, commitment, event_hash, signature, ciphertext)
           select $1, $2, 0, 1, 'user_message', '{}', now(), *
           from unnest($3::int[], $4::bytea[], $5::bytea[], $6::bytea[], $7::bytea[], $8::bytea[], $9::bytea[], $10::bytea[])`,
          [fromHex(id), key.generation, seqs, ...columns],
        );
      }
      await query("update junior_conversations set head_seq = $2, head_hash = $3 where id = $1", [
        fromHex(id),
        events - 1,
        fromHex(previousHash),
      ]);
      return id;
    },
    async plaintext(account, events) {
      const id = randomId();
      await query("insert into plain_conversations values ($1, $2, $3)", [
        fromHex(id),
        fromHex(account.view.log.accountId),
        events - 1,
      ]);
      for (const seqs of [[0], ...batches(events)]) {
        await query(
          "insert into plain_events (conversation_id, seq, idempotency_key, content) select $1, * from unnest($2::int[], $3::bytea[], $4::bytea[])",
          [fromHex(id), seqs, seqs.map(() => fromHex(randomId())), seqs.map(contentAt)],
        );
      }
      return id;
    },
    async stop() {
      server.stdin.end();
      await once(server, "exit");
      await postgres.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
