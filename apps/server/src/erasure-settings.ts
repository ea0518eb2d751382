import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { JuniorError, parseDuration } from "@junior-sealed/protocol";
import {
  type ErasureSettings,
  ErasureStopped,
  fileStore,
  type KeyStore,
  transitStore,
} from "@junior-sealed/server-store";
import { isLoopback } from "@junior-sealed/system/network";

const EMBEDDED_STORE = "erasure.keys";
const MAX_WINDOW_SECONDS = 3650 * 86_400;
const TOKEN = /^[!-~]+$/;

const invalidSetting = (message: string): JuniorError => new JuniorError("invalid_setting", message);

function tokenReader({ VAULT_TOKEN: given, VAULT_TOKEN_FILE: path }: NodeJS.ProcessEnv): () => Promise<string> {
  if (given && TOKEN.test(given.trim())) return async () => given.trim();
  if (given || !path)
    throw invalidSetting(
      "A Transit key store needs its token in VAULT_TOKEN, or in the file that VAULT_TOKEN_FILE names.",
    );
  return async () => {
    const token = (await readFile(path, "utf8").catch(() => "")).trim();
    if (TOKEN.test(token)) return token;
    throw new ErasureStopped("store_unreachable", "VAULT_TOKEN_FILE cannot be read, or holds no token");
  };
}

function transitFrom(address: string, env: NodeJS.ProcessEnv): KeyStore {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const [, mount, keyName] = /^(.*\/v1\/.+)\/keys\/([\w.-]+)\/?$/.exec(url?.pathname ?? "") ?? [];
  const isPrivate = url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname));
  if (!url || !mount || !keyName || !isPrivate || url.username || url.password || url.search) {
    throw invalidSetting(
      "JUNIOR_ERASURE_STORE must give the key's https:// address, like transit:https://vault.example.com/v1/transit/keys/junior.",
    );
  }
  const namespace = env.VAULT_NAMESPACE || undefined;
  return transitStore({ mountUrl: url.origin + mount, keyName, namespace, token: tokenReader(env) });
}

function storeFrom(env: NodeJS.ProcessEnv): KeyStore | undefined {
  if (!env.JUNIOR_ERASURE_STORE) return undefined;
  const [, kind, place] = /^(file|transit):(.+)$/.exec(env.JUNIOR_ERASURE_STORE.trim()) ?? [];
  if (!place) throw invalidSetting("JUNIOR_ERASURE_STORE must be file:PATH or transit:URL.");
  return kind === "file" ? fileStore(resolve(place)) : transitFrom(place, env);
}

function windowFrom({ JUNIOR_RESTORE_WINDOW: text }: NodeJS.ProcessEnv): number | undefined {
  if (!text) return undefined;
  const seconds = /^0 ?[smhd]$/i.test(text.trim()) ? 0 : parseDuration(text);
  if (seconds !== undefined && seconds <= MAX_WINDOW_SECONDS) return seconds;
  throw invalidSetting("JUNIOR_RESTORE_WINDOW must be a duration such as 7d, 12h or 0s, and at most 3650d.");
}

/** `embeddedHome` is the server's home when the database is the embedded one, for which erasure is always on. */
export function erasureSettings(env: NodeJS.ProcessEnv, embeddedHome?: string): ErasureSettings {
  const { JUNIOR_ERASURE_READ_ONLY: readOnly = "" } = env;
  if (!["", "0", "1"].includes(readOnly)) throw invalidSetting("JUNIOR_ERASURE_READ_ONLY must be 1 or 0.");
  const embedded = embeddedHome !== undefined;
  return {
    store: storeFrom(env) ?? (embedded ? fileStore(join(embeddedHome, EMBEDDED_STORE)) : undefined),
    readOnly: readOnly === "1",
    embedded,
    windowSeconds: windowFrom(env),
  };
}
