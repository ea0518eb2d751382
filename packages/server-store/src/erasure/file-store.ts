// Erasure keys in one small file, which is replaced whole. Readers take no lock, so they need no write permission.
import { randomBytes } from "node:crypto";
import { renameSync } from "node:fs";
import { access, constants, type FileHandle, open, readFile, readlink, realpath, rm } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ErasureKey, newErasureSecret } from "@junior-sealed/crypto-envelope/erasure";
import { fromHex, toHex } from "@junior-sealed/crypto-envelope/verify";
import { hashSchema } from "@junior-sealed/protocol";
import { errorCode, syncFolder, whenFree } from "@junior-sealed/system/files";
import { tryLock } from "@junior-sealed/system/locks";
import { z } from "zod";
import { ErasureStopped, type KeyStore } from "./key-store.ts";

const LOCK_PATIENCE_MS = 10_000;

/** `keys[0]` is the secret of epoch `oldest`. */
const fileSchema = z.object({
  version: z.literal(1),
  id: hashSchema,
  oldest: z.int().min(1),
  keys: z.array(hashSchema).min(1),
});
type KeyFile = z.infer<typeof fileSchema>;

const newestIn = (file: KeyFile | undefined): number => (file ? file.oldest + file.keys.length - 1 : 0);

function parse(text: string): KeyFile | undefined {
  try {
    return fileSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** Overwrites the blocks of a file that has just been replaced, unless a hard link still names it. */
async function overwrite(old: FileHandle): Promise<void> {
  const { nlink, size } = await old.stat();
  if (nlink > 0) return;
  await old.write(Buffer.alloc(size), 0, size, 0);
  await old.sync();
}

async function replace(path: string, file: KeyFile, isFirst: boolean): Promise<void> {
  // Always the same name, so that a draft that a crash left behind cannot keep a key past its destruction.
  const draftPath = `${path}.new`;
  await rm(draftPath, { force: true });
  const draft = await open(draftPath, "wx", 0o600);
  await draft
    .writeFile(`${JSON.stringify(file)}\n`)
    .then(() => draft.sync())
    .finally(() => draft.close());
  // Windows cannot replace a file that is open.
  const old = isFirst || process.platform === "win32" ? undefined : await open(path, "r+");
  try {
    await whenFree(() => renameSync(draftPath, path));
    await syncFolder(dirname(path));
    if (old) await overwrite(old);
  } finally {
    await old?.close();
  }
}

/**
 * The file that `path` leads to, even if that is yet to be made. A rename onto a symbolic link would replace the link,
 * and leave the destroyed keys in the file behind it.
 */
async function followLinks(path: string): Promise<string> {
  const target = await readlink(path).catch(() => undefined);
  if (target === undefined) return path;
  return realpath(path).catch(async (error) => {
    if (errorCode(error) !== "ENOENT") throw error;
    return followLinks(resolve(await realpath(dirname(path)), target));
  });
}

export function fileStore(path: string): KeyStore {
  function throwUnreachable(error: unknown): never {
    const code = errorCode(error);
    throw error instanceof ErasureStopped || !code
      ? error
      : new ErasureStopped("store_unreachable", `${path}: ${code}`);
  }

  async function read(): Promise<KeyFile | undefined> {
    // A writer may have overwritten the file that this read had opened. The next read gets its replacement.
    for (let attempt = 0; attempt < 3; attempt++) {
      const text = await readFile(path, "utf8").catch((error) =>
        errorCode(error) === "ENOENT" ? undefined : throwUnreachable(error),
      );
      const file = text === undefined ? undefined : parse(text);
      if (file || text === undefined) return file;
    }
    throw new ErasureStopped("store_wrong", path);
  }

  /** The database's lock keeps replicas apart. This one keeps two copies of the database apart too. */
  async function change(edit: (file: KeyFile | undefined) => KeyFile): Promise<void> {
    const target = await followLinks(path);
    // The lock would make a missing folder, which more likely means a volume that is not mounted.
    await access(dirname(target), constants.W_OK);
    const deadline = performance.now() + LOCK_PATIENCE_MS;
    let unlock = tryLock(`${target}.lock`);
    for (; !unlock; unlock = tryLock(`${target}.lock`)) {
      if (performance.now() > deadline) throw new ErasureStopped("store_unreachable", `${path} stays locked`);
      await sleep(10);
    }
    try {
      const file = await read();
      await replace(target, edit(file), !file);
    } finally {
      unlock();
    }
  }

  async function keyOf(epoch: number): Promise<ErasureKey> {
    const file = await read();
    if (!file) throw new ErasureStopped("store_missing", path);
    const secret = file.keys[epoch - file.oldest];
    if (!secret) throw new ErasureStopped(epoch < file.oldest ? "keys_destroyed" : "store_stale", path);
    return new ErasureKey(epoch, fromHex(secret));
  }

  return {
    async describe() {
      const file = await read();
      return { id: file?.id ?? null, oldest: file?.oldest ?? 1, newest: newestIn(file) };
    },
    allocate: (epoch, mayBeEmpty) =>
      change((file) => {
        // The volume may have gone since the store was checked. A key made now would be hidden when it came back.
        if (!file && !mayBeEmpty) throw new ErasureStopped("store_missing", path);
        const secret = toHex(newErasureSecret());
        if (!file) return { version: 1, id: randomBytes(32).toString("hex"), oldest: epoch, keys: [secret] };
        if (newestIn(file) === epoch - 1) return { ...file, keys: [...file.keys, secret] };
        throw new ErasureStopped(newestIn(file) < epoch ? "store_stale" : "store_ahead", path);
      }).catch(throwUnreachable),
    issue: async (epoch) => (await keyOf(epoch)).fingerprint,
    async open(epoch, handle) {
      const key = await keyOf(epoch);
      if (key.fingerprint !== handle) throw new ErasureStopped("store_wrong", path);
      return key;
    },
    destroy: (epoch, newest) =>
      change((file) => {
        if (!file) throw new ErasureStopped("store_missing", path);
        if (newestIn(file) !== newest || epoch >= newest) throw new ErasureStopped("store_ahead", path);
        const oldest = Math.max(file.oldest, epoch + 1);
        return { ...file, oldest, keys: file.keys.slice(oldest - file.oldest) };
      }).catch(throwUnreachable),
  };
}
