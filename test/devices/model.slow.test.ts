// Random lives of one account on three machines, against a model of what was acknowledged.
import type { Vault } from "@junior-sealed/client-vault";
import { hasCode } from "@junior-sealed/protocol";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { quickVault } from "../support/quick-vault.ts";
import { staleRows } from "./test-support/forgery.ts";
import { honest, refuse } from "./test-support/front.ts";
import { type Owner, ownerOn, sharedCluster } from "./test-support/owner.ts";
import { message, TestDevice, textsOf } from "./test-support/test-device.ts";

const cluster = sharedCluster();
vi.setConfig({ testTimeout: 400_000 });
const MACHINES = 3;

/** The process dies before or after the server handles its nth request that changes anything. */
const crashes = fc.option(fc.record({ request: fc.nat(5), handled: fc.boolean() }), { freq: 2 });
const kinds = [
  "append",
  "append",
  "append",
  "pair",
  "recover",
  "revoke",
  "revoke",
  "revoke",
  "rotate",
  "reseal",
] as const;
const steps = fc.record({ kind: fc.constantFrom(...kinds), actor: fc.nat(5), target: fc.nat(5), crash: crashes });
type Step = typeof steps extends fc.Arbitrary<infer Value> ? Value : never;

interface Machine {
  name: string;
  device: TestDevice;
  /** Stay open from step to step, as in the app, until a crash. */
  windows: Map<string, Awaited<ReturnType<TestDevice["open"]>>>;
  /** What it has put in its outbox, by Conversation. */
  accepted: [id: string, text: string][];
}

class Life {
  readonly #owner: Owner;
  readonly #ids: string[];
  readonly #happened: Set<string>;
  /** The history of each Conversation at the last check, and all that must be in it. */
  readonly #histories = new Map<string, string[]>();
  readonly #acknowledged: [id: string, text: string][] = [];
  /** Given up for lost, but perhaps not yet revoked. */
  readonly #lost = new Set<string>();
  #live: Machine[];
  #spare: Vault | undefined;
  #count = 0;

  constructor(owner: Owner, ids: string[], happened: Set<string>) {
    this.#owner = owner;
    this.#ids = ids;
    this.#happened = happened;
    this.#live = [{ name: "desk", device: owner.desk, windows: new Map(), accepted: [] }];
  }

  async take(step: Step): Promise<void> {
    const actor = this.#live[step.actor % this.#live.length] as Machine;
    const others = this.#live.filter((machine) => machine !== actor);
    const id = this.#ids[step.target % this.#ids.length] as string;
    let { kind } = step;
    if (kind === "revoke" && others.length === 0) kind = "recover";
    if ((kind === "pair" || kind === "recover") && this.#live.length === MACHINES) kind = "append";

    if (kind === "pair" || kind === "recover") await this.#join(kind, actor, step);
    else if (kind === "append") await this.#run(kind, actor, step, () => this.#append(actor, id));
    else {
      const victim = kind === "revoke" ? others[step.target % others.length] : undefined;
      if (victim) await this.#lose(victim);
      const { devices } = actor.device;
      const work = victim
        ? () => this.#revoke(actor, victim.device.id)
        : kind === "rotate"
          ? devices.rotate
          : devices.finishRotation;
      // Work goes on meanwhile.
      const bystanders = others.filter((machine) => machine !== victim);
      await Promise.all([
        this.#run(kind, actor, step, work),
        ...bystanders.map((machine) => this.#append(machine, id)),
      ]);
    }
    await this.#check();
  }

  /** Revokes what is still lost, and sends what is still in an outbox. */
  async end(): Promise<void> {
    const actor = this.#live[0] as Machine;
    for (const id of this.#lost) await this.#revoke(actor, id);
    expect(await actor.device.devices.finishRotation()).toMatchObject({ complete: true });
    for (const { device, accepted } of this.#live) {
      for (const id of this.#ids) await (await device.open(id)).flush();
      this.#acknowledged.push(...accepted);
    }
    await this.#check();
    const live = (await actor.device.devices.list()).filter(({ status }) => status !== "revoked");
    expect(live.map(({ id }) => id)).toEqual(this.#live.map(({ device }) => device.id));
  }

  async #lose(victim: Machine): Promise<void> {
    if ((await victim.device.account.refresh()).state.rotating) this.#happened.add("revoke during a rotation");
    if (this.#lost.size > 0) this.#happened.add("second revoke");
    this.#live = this.#live.filter((machine) => machine !== victim);
    this.#lost.add(victim.device.id);
  }

  async #revoke({ device }: Machine, id: string): Promise<void> {
    const keep = this.#live.map((machine) => machine.device.id);
    expect(await device.devices.revoke(id, { keep })).toMatchObject({ complete: true });
  }

  async #append(machine: Machine, id: string): Promise<void> {
    const window = machine.windows.get(id) ?? (await machine.device.open(id));
    machine.windows.set(id, window);
    const text = `${machine.name} ${++this.#count}`;
    machine.accepted.push([id, text]);
    await window.append(message(text));
    this.#acknowledged.push([id, text]);
  }

  async #join(kind: "pair" | "recover", actor: Machine, step: Step): Promise<void> {
    const name = `machine-${++this.#count}`;
    const vault = this.#spare ?? (await quickVault());
    const { pair, recover } = this.#owner;
    const work = (): Promise<unknown> => (kind === "pair" ? pair(actor.device, name, vault) : recover(name, vault));
    await this.#run(kind, actor, step, work, kind === "recover" ? name : actor.name);
    // A crash leaves the new device wholly in the account, or free to try again.
    const device = vault.read() ? new TestDevice(vault, {}) : undefined;
    const joined = await device?.account
      .refresh()
      .catch((error) => (hasCode(error, "not_set_up") ? undefined : Promise.reject(error)));
    this.#spare = joined ? undefined : vault;
    if (device && joined) this.#live.push({ name, device, windows: new Map(), accepted: [] });
  }

  async #run(
    kind: string,
    actor: Machine,
    { crash }: Step,
    work: () => Promise<unknown>,
    dying = actor.name,
  ): Promise<void> {
    const { front } = this.#owner;
    let left = crash
      ? crash.request % ({ append: 1, recover: 1, pair: 3, reseal: 2 }[kind] ?? 6)
      : Number.POSITIVE_INFINITY;
    front.conduct = async ({ from, route }, forward) => {
      if (from !== dying) return forward();
      const changes = !route.startsWith("GET") && !/challenges|tokens|purge|proofs/.test(route);
      if (left >= 0 && !(changes && left-- === 0)) return forward();
      if (changes && crash?.handled && left-- === -1) await forward();
      return refuse("server_error");
    };
    await work().catch((error) => (left < 0 && hasCode(error, "server_error") ? undefined : Promise.reject(error)));
    front.conduct = honest;
    this.#happened.add(left < 0 ? `crash in ${kind}` : kind);
    if (left < 0) Object.assign(actor, { device: actor.device.anotherProcess(), windows: new Map() });
  }

  async #check(): Promise<void> {
    for (const id of this.#ids) {
      const read = async ({ device, windows }: Machine): Promise<string[]> => {
        const window = windows.get(id);
        await window?.sync();
        return window ? textsOf(window.events) : device.read(id);
      };
      const [history = [], ...rest] = await Promise.all(this.#live.map(read));
      for (const other of rest) expect(other).toEqual(history);
      const before = this.#histories.get(id) ?? [];
      expect(history.slice(0, before.length)).toEqual(before);
      expect(new Set(history).size).toBe(history.length);
      expect(history).toEqual(
        expect.arrayContaining(this.#acknowledged.flatMap(([of, text]) => (of === id ? text : []))),
      );
      this.#histories.set(id, history);
    }
  }
}

test("through appends, pairings, revocations, recoveries and crashes, every live device reads the same, whole history", async () => {
  const happened = new Set<string>();
  const property = fc.asyncProperty(fc.array(steps, { minLength: 30, maxLength: 30 }), async (plan) => {
    const owner = await ownerOn(cluster);
    const life = new Life(owner, [await owner.desk.start("First"), await owner.desk.start("Second")], happened);
    for (const step of plan) await life.take(step);
    await life.end();
    expect(await staleRows(owner.team.query)).toBe(0);
  });
  await fc.assert(property, { seed: 5, numRuns: 3, endOnFailure: true });

  const expected = [...new Set(kinds)].flatMap((kind) => [kind, `crash in ${kind}`]);
  expect([...happened].sort()).toEqual([...expected, "revoke during a rotation", "second revoke"].sort());
});
