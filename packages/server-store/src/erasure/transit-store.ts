// Erasure keys under the Transit engine of OpenBao or Vault. Each is a data key, and its handle is that key encrypted
// under one version of a Transit key. Version 1 is left unused, so that a new Transit key can be told from one that
// another database relies on: epoch n has version n + 1.
import { hash } from "node:crypto";
import { ErasureKey } from "@junior-sealed/crypto-envelope/erasure";
import { fromBase64 } from "@junior-sealed/crypto-envelope/verify";
import { bytesSchema } from "@junior-sealed/protocol";
import { z } from "zod";
import { ErasureStopped, type KeyStore, type StoreContents } from "./key-store.ts";

const TIMEOUT_MS = 10_000;

const keySchema = z.object({
  latest_version: z.int().min(1),
  min_available_version: z.int(),
  exportable: z.boolean(),
  allow_plaintext_backup: z.boolean(),
  derived: z.boolean(),
  supports_encryption: z.boolean(),
  auto_rotate_period: z.number().default(0),
});

export interface TransitSettings {
  /** Such as `https://vault.example.com/v1/transit`. */
  mountUrl: string;
  keyName: string;
  namespace?: string;
  /** Asked before each request, since an agent may renew it. */
  token(): Promise<string>;
}

const versionOf = (epoch: number): number => epoch + 1;

export function transitStore({ mountUrl, keyName, namespace, token }: TransitSettings): KeyStore {
  const id = hash("sha256", `${new URL(mountUrl).pathname}/${keyName}`);
  const keyPath = `keys/${keyName}`;

  /** Resolves to the answer's `data`. An answer can hold a key, so no error quotes one. */
  async function ask(path: string, body?: object): Promise<unknown> {
    const headers = { "x-vault-token": await token(), ...(namespace && { "x-vault-namespace": namespace }) };
    const { status, data } = await fetch(`${mountUrl}/${path}`, {
      method: body ? "POST" : "GET",
      headers,
      body: body && JSON.stringify(body),
      redirect: "error",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    })
      .then(async (response) => {
        const text = await response.text();
        return { status: response.status, data: response.status === 200 ? JSON.parse(text).data : undefined };
      })
      .catch(() => {
        throw new ErasureStopped("store_unreachable", "Transit did not answer");
      });
    if (status === 200 || status === 204) return data;
    const refused = status === 400 && path.startsWith("decrypt/") ? "store_wrong" : "store_unreachable";
    throw new ErasureStopped(status === 404 ? "store_missing" : refused, `Transit answered HTTP ${status} to ${path}`);
  }

  async function askFor<T>(schema: z.ZodType<T>, path: string, body?: object): Promise<T> {
    const { data } = schema.safeParse(await ask(path, body));
    if (data === undefined) throw new ErasureStopped("store_unreachable", `the answer to ${path} is not Transit's`);
    return data;
  }

  async function describe(): Promise<StoreContents> {
    const key = await askFor(keySchema, keyPath);
    const canBeCopied = key.exportable || key.allow_plaintext_backup;
    if (canBeCopied || key.derived || !key.supports_encryption || key.auto_rotate_period !== 0) {
      throw new ErasureStopped("store_unsafe");
    }
    // Only trimming destroys a version. One below `min_decryption_version` can be switched on again.
    return { id, oldest: Math.max(1, key.min_available_version - 1), newest: key.latest_version - 1 };
  }

  return {
    describe,
    async allocate(epoch, mayBeEmpty) {
      const { newest } = await describe();
      if (newest >= epoch) throw new ErasureStopped("store_ahead");
      if (newest < epoch - 1 && !(mayBeEmpty && newest === 0)) throw new ErasureStopped("store_stale");
      // More than once only for a new key that takes the place of a lost one.
      for (let next = newest + 1; next <= epoch; next++) await ask(`${keyPath}/rotate`, {});
    },
    async issue(epoch) {
      const schema = z.object({ ciphertext: z.string().max(1000) });
      const { ciphertext } = await askFor(schema, `datakey/wrapped/${keyName}`, { bits: 256 });
      if (!ciphertext.startsWith(`vault:v${versionOf(epoch)}:`)) throw new ErasureStopped("store_ahead");
      return ciphertext;
    },
    async open(epoch, ciphertext) {
      if (!ciphertext.startsWith(`vault:v${versionOf(epoch)}:`)) throw new ErasureStopped("store_wrong");
      const schema = z.object({ plaintext: bytesSchema(32) });
      const { plaintext } = await askFor(schema, `decrypt/${keyName}`, { ciphertext }).catch(async (error) => {
        const { oldest, newest } = await describe();
        if (epoch < oldest) throw new ErasureStopped("keys_destroyed");
        throw epoch > newest ? new ErasureStopped("store_stale") : error;
      });
      return new ErasureKey(epoch, fromBase64(plaintext));
    },
    async destroy(epoch, newest) {
      const contents = await describe();
      if (contents.newest !== newest || epoch >= newest) throw new ErasureStopped("store_ahead");
      if (contents.oldest > epoch) return;
      const kept = versionOf(epoch + 1);
      await ask(`${keyPath}/config`, { min_encryption_version: kept, min_decryption_version: kept });
      await ask(`${keyPath}/trim`, { min_available_version: kept });
    },
  };
}
