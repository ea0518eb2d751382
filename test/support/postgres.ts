// A throwaway PostgreSQL cluster. It imports nothing from vitest at run time, so benchmarks can use it too.
import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, chownSync, closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";
import type { TestContext } from "vitest";
import { skipOrFail } from "./environment.ts";

export interface Postgres {
  port: number;
  dataDir: string;
  logPath: string;
  /** A new, empty database. Resolves to its URL. */
  createDatabase(): Promise<string>;
  query<Row = Record<string, unknown>>(url: string, text: string, values?: unknown[]): Promise<Row[]>;
  /** Plain SQL from pg_dump, which also gets `args`. */
  dump(url: string, ...args: string[]): Promise<string>;
  /** Loads a dump into a new database, failing at the first error. Resolves to its URL. */
  restore(dump: string): Promise<string>;
  /** Crashes the server and keeps its files. `restart` brings it back. */
  halt(): Promise<void>;
  restart(): Promise<void>;
  /** Ends the server and deletes its files. */
  stop(): Promise<void>;
}

export interface PostgresOptions {
  /** Off by default, for speed. Benchmarks turn it on. */
  fsync?: boolean;
  /** More of postgresql.conf. */
  settings?: Record<string, string>;
}

const run = promisify(execFile);

/** The folder of PostgreSQL's programs, or undefined when its server is not installed. */
export function findPostgres(): string | undefined {
  try {
    const folder = execFileSync("pg_config", ["--bindir"], { encoding: "utf8" }).trim();
    return existsSync(join(folder, "initdb")) ? folder : undefined;
  } catch {
    return undefined;
  }
}

/** Skips the test when PostgreSQL is not installed, or fails it in CI. */
export function needPostgres(context: TestContext): void {
  if (!findPostgres()) skipOrFail(context, "PostgreSQL is not installed");
}

/** Whom to run PostgreSQL and PgBouncer as, since both refuse root. */
export function unprivilegedUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const name = /^postgres:/m.test(readFileSync("/etc/passwd", "utf8")) ? "postgres" : "nobody";
  const id = (flag: string): number => Number(execFileSync("id", [flag, name], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function query<Row>(url: string, text: string, values?: unknown[]): Promise<Row[]> {
  const client = new pg.Client(url).on("error", () => {});
  try {
    await client.connect();
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

export async function startPostgres({ fsync = false, settings = {} }: PostgresOptions = {}): Promise<Postgres> {
  const bin = findPostgres();
  if (!bin) throw new Error("PostgreSQL is not installed");
  const user = unprivilegedUser();
  const folder = mkdtempSync(join(tmpdir(), "junior-postgres-"));
  if (user) chownSync(folder, user.uid, user.gid);
  const [dataDir, logPath] = [join(folder, "data"), join(folder, "postgres.log")];
  const asUser = { ...user, cwd: folder };
  const initdb = ["--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C"];
  await run(join(bin, "initdb"), [...initdb, dataDir], asUser);
  const port = await freePort();
  const conf = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", fsync, ...settings };
  const lines = Object.entries(conf).map(([name, value]) => `${name} = '${value}'\n`);
  appendFileSync(join(dataDir, "postgresql.conf"), lines.join(""));

  const urlOf = (name: string): string => `postgres://postgres@127.0.0.1:${port}/${name}`;
  let server: ChildProcess | undefined;
  let databases = 0;
  const crash = (): void => void server?.kill("SIGQUIT");
  const running = (): boolean => server?.exitCode === null && server.signalCode === null;

  async function halt(): Promise<void> {
    process.off("exit", crash);
    if (!server || !running()) return;
    crash();
    await once(server, "exit");
  }

  async function restart(): Promise<void> {
    await halt();
    const log = openSync(logPath, "a");
    server = spawn(join(bin as string, "postgres"), ["-D", dataDir], { ...asUser, stdio: ["ignore", log, log] });
    closeSync(log);
    process.once("exit", crash);
    while (!(await query(urlOf("postgres"), "select").catch(() => undefined))) {
      if (!running()) throw new Error(`PostgreSQL did not start:\n${readFileSync(logPath, "utf8")}`);
      await sleep(25);
    }
  }

  async function createDatabase(): Promise<string> {
    const name = `junior_${++databases}`;
    await query(urlOf("postgres"), `create database ${name}`);
    return urlOf(name);
  }

  await restart();
  return {
    port,
    dataDir,
    logPath,
    createDatabase,
    query,
    halt,
    restart,
    dump: async (url, ...args) => (await run(join(bin, "pg_dump"), [...args, url], { maxBuffer: 2 ** 29 })).stdout,
    async restore(dump) {
      const url = await createDatabase();
      const psql = run(join(bin, "psql"), ["--quiet", "--no-psqlrc", "--set=ON_ERROR_STOP=1", url]);
      psql.child.stdin?.on("error", () => {}).end(dump);
      await psql;
      return url;
    },
    async stop() {
      await halt();
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
