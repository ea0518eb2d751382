// Random lives of a team's server on two replica processes, against a model of what must open and what must not.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { verifyBundle } from "@junior-sealed/audit";
import type { AccountKey } from "@junior-sealed/crypto-envelope/seal";
import type { Admin } from "@junior-sealed/server";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { BY, enrolOwner, type Owner } from "../devices/test-support/owner.ts";
import { scratchFolder } from "../support/environment.ts";
import { type Machine, machine, type Running } from "../support/product.ts";
import { sharedPostgres } from "../support/suite.ts";
import { asAdmin } from "./test-support/erasing-team.ts";
import { STORE_KINDS, sharedKeyStores, type TestStore } from "./test-support/key-stores.ts";
import { openKeys } from "./test-support/raw-thief.ts";

const postgres = sharedPostgres();
const stores = sharedKeyStores();
const SEED = Number(process.env.JUNIOR_ERASURE_SEED ?? 12);
const ROUNDS = 3;

/** Each round is these in a random order, so that every life has every kind of step. */
const ROUND = [
  ...["start", "start", "append", "append", "delete", "delete", "hold", "release", "rotate"],
  ...["roll", "destroy", "killRoll", "killRoll", "killReplica", "backUp", "backUp", "restore"],
] as const;

interface Model {
  /** The messages of each Conversation that must open. */
  live: Map<string, string[]>;
  held: Set<string>;
}

interface Backup {
  dump: string;
  model: Model;
  /** The epoch of each Conversation's oldest key. */
  epochs: Map<string, number>;
}

class Life {
  readonly happened = new Set<string>();
  readonly #store: TestStore;
  readonly #host: Machine;
  #databaseUrl: string;
  #replicas: { running: Running; url: string }[] = [];
  #owner!: Owner;
  #model: Model = { live: new Map(), held: new Set() };
  readonly #backups: Backup[] = [];
  #count = 0;
  // All that a thief could have: every key row and handle that any copy ever held, and every account key.
  readonly #rows = new Map<string, Map<string, Buffer>>();
  readonly #handles = new Set<string>();
  readonly #accountKeys = new Map<number, AccountKey>();
  /** What the log has called erased in any timeline: Conversations, and the generations below one. */
  readonly #erased = new Set<string>();
  #erasedBelow = 0;

  constructor(store: TestStore, host: Machine, databaseUrl: string) {
    this.#store = store;
    this.#host = host;
    this.#databaseUrl = databaseUrl;
  }

  async begin(): Promise<void> {
    await this.#startReplicas();
    const invitation = await this.#admin((admin) => admin.invite("counsel@example.com", BY));
    this.#owner = await enrolOwner(this.#replicas[0].url, invitation);
    await this.start();
    await this.backUp();
  }

  get #settings(): NodeJS.ProcessEnv {
    return { ...this.#store.env, DATABASE_URL: this.#databaseUrl, JUNIOR_RESTORE_WINDOW: "1h" };
  }

  #query<Row>(text: string): Promise<Row[]> {
    return postgres().query<Row>(this.#databaseUrl, text);
  }

  #admin<T>(work: (admin: Admin) => Promise<T>, settings: NodeJS.ProcessEnv = {}): Promise<T> {
    return asAdmin({ env: this.#settings, home: join(this.#host.home, "server") }, settings, work);
  }

  async #startReplica(): Promise<{ running: Running; url: string }> {
    const running = this.#host.start(["server", "start", "--port", "0", "--json"], { env: this.#settings });
    return { running, url: (await running.firstLine()).url };
  }

  async #startReplicas(): Promise<void> {
    this.#replicas = await Promise.all([this.#startReplica(), this.#startReplica()]);
  }

  #pick(ids: Iterable<string>, choice: number): string | undefined {
    const all = [...ids];
    return all[choice % all.length];
  }

  talkTo(choice: number): void {
    this.#owner.front.upstream = this.#replicas[choice % 2].url;
  }

  async start(): Promise<void> {
    const text = `Note ${++this.#count}`;
    this.#model.live.set(await this.#owner.desk.start(text), [text]);
  }

  async append(choice: number): Promise<void> {
    const [id, text] = [this.#pick(this.#model.live.keys(), choice), `Note ${++this.#count}`];
    if (!id) return this.start();
    await this.#owner.desk.say(id, text);
    this.#model.live.get(id)?.push(text);
  }

  async delete(choice: number): Promise<void> {
    const id = this.#pick(this.#model.live.keys(), choice);
    if (!id) return this.start();
    const deleting = this.#owner.desk.agent.delete(id);
    if (this.#model.held.has(id)) return expect(deleting).rejects.toMatchObject({ code: "on_hold" });
    await deleting;
    this.#model.live.delete(id);
  }

  async hold(choice: number): Promise<void> {
    const id = this.#pick(this.#model.live.keys(), choice);
    if (!id) return;
    await this.#admin((admin) => admin.addHold(id, BY));
    this.#model.held.add(id);
  }

  async release(choice: number): Promise<void> {
    const id = this.#pick(this.#model.held, choice);
    if (id && this.#model.held.delete(id)) await this.#admin((admin) => admin.releaseHold(id, BY));
  }

  /** With a roll under way beside it. */
  async rotate(): Promise<void> {
    const [rotation] = await Promise.all([this.#owner.desk.devices.rotate(), this.#admin((admin) => admin.erase(BY))]);
    expect(rotation.complete).toBe(true);
  }

  async roll(choice: number): Promise<void> {
    await Promise.all([this.#admin((admin) => admin.erase(BY)), this.start(), this.append(choice)]);
  }

  async destroy(): Promise<void> {
    await Promise.all([this.#admin((admin) => admin.erase(BY), { JUNIOR_RESTORE_WINDOW: "0s" }), this.start()]);
  }

  async killRoll(choice: number): Promise<void> {
    const args = [join(import.meta.dirname, "test-support/dying-roll.ts"), `${1 + (choice % 3)}`];
    const env = { ...this.#settings, JUNIOR_RESTORE_WINDOW: "0s" };
    const child = spawn(process.execPath, [...args, choice % 2 ? "before" : "after"], { env, stdio: "inherit" });
    const [[, signal]] = await Promise.all([once(child, "exit"), this.append(choice)]);
    expect(signal).toBe("SIGKILL");
  }

  /** Kills the replica that is storing a new key. The device carries on with the other. */
  async killReplica(choice: number): Promise<void> {
    this.talkTo(choice);
    const starting = this.start();
    await sleep(choice % 60);
    await this.#replicas[choice % 2].running.kill();
    this.talkTo(choice + 1);
    await starting;
    this.#replicas[choice % 2] = await this.#startReplica();
  }

  async backUp(): Promise<void> {
    const dump = await postgres().dump(this.#databaseUrl);
    const rows = /^COPY junior_keys\.conversation_keys .*\n([\s\S]*?)^\\\.$/m.exec(dump)?.[1].split("\n").slice(0, -1);
    const epochs = new Map(rows?.map((row) => [row.slice(3, 35), Number(row.split("\t")[3])]));
    this.#backups.push({ dump, model: structuredClone(this.#model), epochs });
  }

  /** Restores one of the last two backups, which may be from before the window. */
  async restore(choice: number): Promise<void> {
    await Promise.all(this.#replicas.map(({ running }) => running.kill()));
    const { dump, model, epochs } = this.#backups.slice(-2).at(choice % 2) ?? this.#backups[0];
    const surviving = new Set(
      (await this.#store.keysFor(this.#handles)).filter((key) => this.#isReal(key)).map(({ epoch }) => epoch),
    );
    this.#databaseUrl = await postgres().restore(dump);
    this.#model = structuredClone(model);
    const unopenable = [...epochs].filter(([, epoch]) => !surviving.has(epoch)).map(([id]) => id);
    expect(await this.#admin((admin) => admin.restored(BY))).toMatchObject({ keysDropped: unopenable.length });
    this.happened.add(unopenable.length > 0 ? "restored from before the window" : "restored whole");

    await this.#startReplicas();
    this.talkTo(choice);
    const { desk } = this.#owner;
    expect((await desk.devices.acceptRestore()).refused.toSorted()).toEqual(unopenable.toSorted());
    for (const id of unopenable) {
      if (this.#model.held.delete(id)) await this.#admin((admin) => admin.releaseHold(id, BY));
      await desk.agent.delete(id);
      this.#model.live.delete(id);
    }
    expect((await desk.devices.finishRotation()).complete).toBe(true);
  }

  /** The file store's thief tries every secret as every epoch. A handle says which of those are real. */
  #isReal({ fingerprint }: { fingerprint: string }): boolean {
    return this.#store.env.VAULT_TOKEN !== undefined || this.#handles.has(fingerprint);
  }

  async #observe(): Promise<void> {
    const rows = await this.#query<{ id: string; sealed: Buffer }>(
      "select encode(conversation_id, 'hex') as id, sealed from junior_keys.conversation_keys",
    );
    for (const { id, sealed } of rows)
      this.#rows.set(id, (this.#rows.get(id) ?? new Map()).set(sealed.toString("hex"), sealed));
    for (const { handle } of await this.#query<{ handle: string }>("select handle from junior_erasure_keys"))
      this.#handles.add(handle);
    for (const key of (await this.#owner.desk.account.refresh()).keyring.all)
      this.#accountKeys.set(key.generation, key);

    const log = (await this.#query<{ record: string }>("select record from junior_audit_log order by position")).map(
      ({ record }) => JSON.parse(record),
    );
    for (const record of log.slice(0, log.findLast(({ kind }) => kind === "erased")?.before ?? 0)) {
      if (record.kind === "purged") this.#erased.add(record.conversationId);
      if (record.action === "completed") this.#erasedBelow = Math.max(this.#erasedBelow, record.generation);
    }
  }

  async check(): Promise<void> {
    await this.#observe();
    const { desk } = this.#owner;
    const listed = await desk.agent.conversations();
    expect(listed.map(({ id }) => id).sort()).toEqual([...this.#model.live.keys()].sort());
    for (const [id, texts] of this.#model.live) expect(await desk.read(id)).toEqual(texts);

    const erasureKeys = (await this.#store.keysFor(this.#handles)).filter((key) => this.#isReal(key));
    for (const [id, rows] of this.#rows) {
      const opened = openKeys({ id, accountKeys: [...this.#accountKeys.values()] }, [...rows.values()], erasureKeys);
      if (this.#erased.has(id)) expect(opened).toEqual([]);
      expect(opened.filter(({ generation }) => generation < this.#erasedBelow)).toEqual([]);
      if (opened.length > 0 && !this.#model.live.has(id)) this.happened.add("a deleted one opened before its erasure");
    }
    for (const { conversationId, erasedAt } of await desk.agent.receipts()) {
      if (erasedAt !== null) expect(this.#erased).toContain(conversationId);
    }
    if (this.#erased.size > 0) this.happened.add("a deletion was erased");
    if (this.#erasedBelow > 0) this.happened.add("a rotation was erased");
  }

  async audit(): Promise<void> {
    const dir = join(scratchFolder(), "bundle");
    const { publicKey } = await this.#admin((admin) => admin.audit(dir, BY));
    expect(await verifyBundle(dir, { key: publicKey })).toEqual({ ok: true, findings: [] });
  }
}

test.for(STORE_KINDS)(
  "live and held history always opens, and what the log calls erased never does (%s)",
  { timeout: 900_000 },
  async (kind, context) => {
    const life = new Life(await stores.newStore(context, kind, 60), await machine(), await postgres().createDatabase());
    const order = fc.shuffledSubarray([...ROUND], { minLength: ROUND.length });
    const seed = SEED + STORE_KINDS.indexOf(kind);
    // The end makes sure of both kinds of restore, whatever the seed.
    const end = ["backUp", "backUp", "delete", "roll", "restore", "delete", "destroy", "restore"] as const;
    const steps = [...(await fc.sample(order, { seed, numRuns: ROUNDS })).flat(), ...end];
    const choices = await fc.sample(fc.noBias(fc.nat(599)), { seed, numRuns: steps.length });

    await life.begin();
    await life.check();
    for (const [n, step] of steps.entries()) {
      try {
        life.talkTo(choices[n] >> 3);
        await life[step](choices[n]);
        await life.check();
      } catch (error) {
        throw new Error(`Seed ${seed} failed after: ${steps.slice(0, n + 1).join(", ")}`, { cause: error });
      }
    }
    await life.audit();
    expect([...life.happened].sort()).toEqual([
      "a deleted one opened before its erasure",
      "a deletion was erased",
      "a rotation was erased",
      "restored from before the window",
      "restored whole",
    ]);
  },
);
