// The two kinds of erasure key store, both real: a file, and the Transit engine of a Vault server in dev mode.
import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ErasureKey } from "@junior-sealed/crypto-envelope/erasure";
import { fromBase64, fromHex } from "@junior-sealed/crypto-envelope/verify";
import { afterAll, type TestContext } from "vitest";
import { findProgram, needProgram, scratchFolder } from "../../support/environment.ts";
import { freePort } from "../../support/postgres.ts";
import { waitFor } from "../../support/product.ts";

export const STORE_KINDS = ["file", "transit"] as const;
export type StoreKind = (typeof STORE_KINDS)[number];

const ROOT_TOKEN = "a-token-for-this-test-only";
const MOST_EPOCHS = 12;

export interface TestStore {
  env: NodeJS.ProcessEnv;
  /** Every erasure key that someone with the store's present contents, and these handles, can get. */
  keysFor(handles: Iterable<string>): Promise<ErasureKey[]>;
}

export interface Transit {
  url: string;
  /** As the root token. Resolves to the answer's JSON, if it has any. */
  // biome-ignore lint/suspicious/noExplicitAny: tests reach into whatever Vault answered
  ask(path: string, body?: object): Promise<any>;
}

/** Every secret in every file of the folder, leftovers included, as the key of every epoch up to `epochs`. */
export function keysInFolder(folder: string, epochs = MOST_EPOCHS): ErasureKey[] {
  const names = readdirSync(folder).filter((name) => name.startsWith("erasure.keys"));
  const secrets = names.flatMap((name) => readFileSync(join(folder, name), "latin1").match(/[0-9a-f]{64}/g) ?? []);
  return secrets.flatMap((secret) => Array.from({ length: epochs }, (_, n) => new ErasureKey(n + 1, fromHex(secret))));
}

export function newFileStore(epochs?: number): TestStore & { path: string } {
  const folder = scratchFolder();
  const path = join(folder, "erasure.keys");
  return { path, env: { JUNIOR_ERASURE_STORE: `file:${path}` }, keysFor: async () => keysInFolder(folder, epochs) };
}

export async function newTransitStore(transit: Transit, settings: object = {}): Promise<TestStore & { name: string }> {
  const name = `junior-${randomBytes(4).toString("hex")}`;
  await transit.ask(`transit/keys/${name}`, settings);
  async function keysFor(handles: Iterable<string>): Promise<ErasureKey[]> {
    // Versions that were only switched off, and not destroyed, would come back here.
    const { min_available_version: oldest } = (await transit.ask(`transit/keys/${name}`)).data;
    await transit.ask(`transit/keys/${name}/config`, { min_decryption_version: Math.max(1, oldest) });
    const keys: ErasureKey[] = [];
    for (const ciphertext of new Set(handles)) {
      const secret = (await transit.ask(`transit/decrypt/${name}`, { ciphertext }))?.data?.plaintext;
      if (secret) keys.push(new ErasureKey(Number(/\d+/.exec(ciphertext)?.[0]) - 1, fromBase64(secret)));
    }
    return keys;
  }
  const env = { JUNIOR_ERASURE_STORE: `transit:${transit.url}/v1/transit/keys/${name}`, VAULT_TOKEN: ROOT_TOKEN };
  return { name, env, keysFor };
}

export interface Stores {
  /** One Vault for the calling file, started on first use. */
  transit(context: TestContext): Promise<Transit>;
  newStore(context: TestContext, kind: StoreKind, epochs?: number): Promise<TestStore>;
}

export function sharedKeyStores(): Stores {
  let running: { server: ChildProcess; home: string } | undefined;
  let starting: Promise<Transit> | undefined;
  afterAll(async () => {
    if (!running) return;
    if (running.server.kill("SIGKILL")) await once(running.server, "exit");
    rmSync(running.home, { recursive: true, force: true });
  });

  async function start(program: string): Promise<Transit> {
    const [address, home] = [`127.0.0.1:${await freePort()}`, mkdtempSync(join(tmpdir(), "junior-transit-"))];
    const flags = ["-dev", "-dev-no-store-token", `-dev-root-token-id=${ROOT_TOKEN}`, `-dev-listen-address=${address}`];
    running = { home, server: spawn(program, ["server", ...flags], { env: { HOME: home }, stdio: "ignore" }) };
    const url = `http://${address}`;
    const ask: Transit["ask"] = async (path, body) => {
      const request = { method: body ? "POST" : "GET", body: JSON.stringify(body) };
      const response = await fetch(`${url}/v1/${path}`, { ...request, headers: { "x-vault-token": ROOT_TOKEN } });
      return response.status === 204 ? {} : response.json();
    };
    await waitFor(() =>
      ask("sys/mounts/transit", { type: "transit" }).then(
        ({ errors }) => !errors,
        () => false,
      ),
    );
    return { url, ask };
  }

  function transit(context: TestContext): Promise<Transit> {
    const installed = join(import.meta.dirname, "../../../.toolchain-vault/bin/vault");
    starting ??= start(findProgram(installed) ?? findProgram("bao") ?? needProgram(context, "vault"));
    return starting;
  }

  return {
    transit,
    newStore: async (context, kind, epochs) =>
      kind === "file" ? newFileStore(epochs) : newTransitStore(await transit(context)),
  };
}
