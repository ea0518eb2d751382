import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { PGlite, type PGliteOptions, types } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { probeStorage, whenFree, whenFreeSync } from "@junior-sealed/system/files";
import { drizzle } from "drizzle-orm/pglite";
import { type Connection, type Database, NOTIFY_CHANNEL } from "./database.ts";
import { openSession } from "./pglite-session.ts";
import { quickStart } from "./quick-start.ts";

const TIDY_MS = 600_000;

/** PostgreSQL touches all of its cache as it starts. The default is 128 MB, and the system caches the files anyway. */
const SMALL_CACHE = ["-c", "shared_buffers=16MB"];

/** Emscripten's numbers, which are WASI's. */
const ERRNO = { io: 29, noSpace: 51 };

interface Stream {
  /** The host's descriptor. */
  nfd?: number;
  node: { mode: number };
}

interface HostFiles {
  FS: { isDir(mode: number): boolean };
  NODEFS: {
    stream_ops: { fsync?: (stream: Stream) => number };
    node_ops: { rename(node: { name: string }, folder: unknown, name: string): void };
    realPath(node: unknown): string;
    /** Turns the host's errors into PostgreSQL's. */
    tryFSOperation<T>(operation: () => T): T;
  };
}

function syncPath(path: string): void {
  // Windows cannot sync a folder, nor a file that is open only for reading. NTFS journals a folder's changes itself.
  const isFolder = statSync(path).isDirectory();
  if (isFolder && process.platform === "win32") return;
  const descriptor = openSync(path, isFolder ? "r" : "r+");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** PostgreSQL panics when a sync or a rename fails, so neither may fail for a reason that is normal on Windows. */
function adaptHostFiles({ FS, NODEFS }: HostFiles): void {
  NODEFS.stream_ops.fsync = ({ nfd, node }) => {
    try {
      if (nfd === undefined || FS.isDir(node.mode)) syncPath(NODEFS.realPath(node));
      else fsyncSync(nfd);
      return 0;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      return code === "ENOSPC" || code === "EDQUOT" ? ERRNO.noSpace : ERRNO.io;
    }
  };
  NODEFS.node_ops.rename = (node, folder, name) => {
    const [from, to] = [NODEFS.realPath(node), join(NODEFS.realPath(folder), name)];
    NODEFS.tryFSOperation(() => whenFreeSync(() => renameSync(from, to)));
    node.name = name;
  };
}

/** PGlite's own file system accepts fsync and does nothing. */
class SyncingFiles extends NodeFS {
  override async init(...args: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const { emscriptenOpts } = await super.init(...args);
    const preRun = [...(emscriptenOpts.preRun ?? []), (module: unknown) => adaptHostFiles(module as HostFiles)];
    return { emscriptenOpts: { ...emscriptenOpts, preRun } };
  }
}

async function launch(folder: string, options: PGliteOptions): Promise<PGlite> {
  try {
    return await quickStart(() => PGlite.create(options));
  } catch (error) {
    // PGlite does not say why it failed. A full or read-only disk is the usual cause, and the system's error names it.
    probeStorage(folder);
    throw error;
  }
}

/** Made beside its place and then renamed, so that a crash leaves a whole database or none. */
async function create(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { mode: 0o700 });
  try {
    await (await launch(draft, { fs: new NodeFS(draft), initDbStartParams: SMALL_CACHE })).close();
    for (const name of readdirSync(draft, { recursive: true, encoding: "utf8" }))
      whenFreeSync(() => syncPath(join(draft, name)));
    syncPath(draft);
    await whenFree(() => renameSync(draft, folder));
  } finally {
    // After a failure, the draft may be using the disk's last free space.
    rmSync(draft, { recursive: true, force: true, maxRetries: 5 });
  }
  syncPath(dirname(folder));
}

function start(folder: string): Promise<PGlite> {
  // fdatasync, the default method, never reaches the file system.
  const durable = ["-c", "fsync=on", "-c", "wal_sync_method=fsync"];
  return launch(folder, {
    fs: new SyncingFiles(folder),
    startParams: [...PGlite.defaultStartParams.filter((param) => param !== "-F"), ...durable, ...SMALL_CACHE],
    // PGlite's own converters are slow, since they work byte by byte. These also give a Buffer, as `pg` does.
    parsers: { [types.BYTEA]: (text) => Buffer.from(text.slice(2), "hex") },
    serializers: {
      [types.BYTEA]: (value: Uint8Array) =>
        `\\x${Buffer.from(value.buffer, value.byteOffset, value.length).toString("hex")}`,
    },
  });
}

/** Opens or creates the embedded database. The caller must hold a lock: a second process would corrupt it. */
export async function openPglite(folder: string): Promise<Connection> {
  if (!existsSync(folder)) await create(folder);
  let listener: ((payload: string) => void) | undefined;
  const session = await openSession(async () => {
    const client = await start(folder);
    await client.listen(NOTIFY_CHANNEL, (payload) => listener?.(payload));
    return client;
  });
  // PGlite has neither autovacuum nor a checkpointer, so a long run would only ever grow. The next round retries.
  const tidy = (): Promise<unknown> => session.query("vacuum (analyze)").then(() => session.query("checkpoint"));
  const timer = setInterval(() => tidy().catch(() => {}), TIDY_MS).unref();
  return {
    db: drizzle({ client: session as PGlite }) as unknown as Database,
    async listen(onNotice) {
      listener = onNotice;
    },
    close() {
      clearInterval(timer);
      return session.close();
    },
  };
}
