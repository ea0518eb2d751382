import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { JuniorError } from "@junior-sealed/protocol";

/** JUNIOR_HOME, or the system's place for application data. On Windows that is the local one, which does not roam. */
export function homeFrom(env: NodeJS.ProcessEnv): string {
  if (env.JUNIOR_HOME) return resolve(env.JUNIOR_HOME);
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support", "Junior Sealed");
  if (process.platform === "win32")
    return join(env.LOCALAPPDATA || join(homedir(), "AppData", "Local"), "Junior Sealed");
  return resolve(env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "junior-sealed");
}

/** The server's own files, the embedded database among them. */
export function serverHomeFrom(env: NodeJS.ProcessEnv): string {
  return env.JUNIOR_SERVER_HOME ? resolve(env.JUNIOR_SERVER_HOME) : join(homeFrom(env), "server");
}

/** JUNIOR_PASSPHRASE, or what JUNIOR_PASSPHRASE_FILE holds without the byte-order mark and line end that editors add. */
export function passphraseFrom(env: NodeJS.ProcessEnv, variable = "JUNIOR_PASSPHRASE"): string | undefined {
  const path = env[`${variable}_FILE`];
  if (env[variable] || !path) return env[variable] || undefined;
  let text = "";
  try {
    const bytes = readFileSync(path);
    text = new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8")
      .decode(bytes)
      .replace(/[\r\n]+$/, "");
  } catch {
    // Reported below, like an empty file.
  }
  if (!text)
    throw new JuniorError(
      "invalid_setting",
      `${variable}_FILE names a file that is missing, empty or unreadable. Check the path.`,
    );
  return text;
}

const SECRET_SETTING =
  /^JUNIOR_|_API_KEY$|^AWS_(?:SECRET_ACCESS_KEY|SESSION_TOKEN|BEARER_TOKEN_BEDROCK)$|^VAULT_TOKEN$/;

/** For a browser or an editor that we start. It outlives this process, and has no use for our passphrase or keys. */
export function withoutSecrets(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !SECRET_SETTING.test(name)));
}
