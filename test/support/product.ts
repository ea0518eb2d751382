// The product as a user gets it: the built command, in real processes.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { build, fingerprint, isBuilt, ROOT } from "../../scripts/build.js";
import { scratchFolder } from "./environment.ts";
import { NEVER_OPTIMISE_WASM } from "./node-flags.ts";
import { PASSPHRASE } from "./quick-vault.ts";

let built: Promise<string> | undefined;

async function findOrBuild(): Promise<string> {
  if (isBuilt(join(ROOT, "dist"))) return join(ROOT, "dist");
  // Vitest was run directly on changed source. A folder for each version keeps one run from pulling files from under another.
  const builds = join(ROOT, ".builds");
  const target = join(builds, fingerprint());
  if (existsSync(target)) return target;
  mkdirSync(builds, { recursive: true });
  for (const name of readdirSync(builds)) {
    const age = Date.now() - (statSync(join(builds, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (age > 3_600_000) rmSync(join(builds, name), { recursive: true, force: true });
  }
  const draft = `${target}-${process.pid}`;
  await build(draft);
  if (existsSync(target)) rmSync(draft, { recursive: true });
  else renameSync(draft, target);
  return target;
}

/** The path of the built `junior-sealed` script. */
export async function buildProduct(): Promise<string> {
  built ??= findOrBuild();
  return join(await built, "lib", "junior-sealed.js");
}

export async function waitFor<T>(condition: () => T | Promise<T>, timeoutMs = 90_000): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(20)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Still waiting after ${timeoutMs} ms for: ${condition}`);
}

// biome-ignore lint/suspicious/noExplicitAny: tests assert on whatever the command printed
type Json = any;

export interface Finished {
  /** Null when a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
  /** Standard output as JSON. Throws unless it is exactly one value on one line. */
  readonly json: Json;
}

export interface Running {
  child: ChildProcess;
  output: { stdout: string; stderr: string };
  finished: Promise<Finished>;
  /** The first line of standard output as JSON, for commands that go on running. */
  firstLine(): Promise<Json>;
  kill(signal?: NodeJS.Signals): Promise<Finished>;
}

interface RunOptions {
  env?: NodeJS.ProcessEnv;
  input?: string;
}

/** One computer: its own JUNIOR_HOME, HOME and temporary folder under `root`, and none of the test runner's settings. */
export interface Machine {
  root: string;
  home: string;
  env: NodeJS.ProcessEnv;
  /** Starts a command. It is killed when the test ends. */
  start(args: string[], options?: RunOptions): Running;
  run(args: string[], options?: RunOptions): Promise<Finished>;
  /** Runs a command with --json, and throws unless it succeeds. */
  json(args: string[], options?: RunOptions): Promise<Json>;
}

function launch([program, ...before]: string[], args: string[], cwd: string, { env, input }: RunOptions): Running {
  const child = spawn(program, [...before, ...args], { env, cwd });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  child.stdin.on("error", () => {}).end(input);
  const finished = once(child, "close").then(([code]) => ({
    code,
    ...output,
    get json() {
      if (!/^[^\n]+\n$/.test(output.stdout))
        throw new Error(`Not one line of JSON: ${output.stdout}\n${output.stderr}`);
      return JSON.parse(output.stdout);
    },
  }));
  const kill = (signal: NodeJS.Signals = "SIGKILL"): Promise<Finished> => {
    child.kill(signal);
    return finished;
  };
  onTestFinished(async () => void (await kill()));
  async function firstLine(): Promise<Json> {
    await Promise.race([
      waitFor(() => output.stdout.includes("\n") || child.exitCode !== null || child.signalCode),
      finished,
    ]);
    if (!output.stdout.includes("\n")) throw new Error(`It ended with no output: ${output.stderr}`);
    return JSON.parse(output.stdout.slice(0, output.stdout.indexOf("\n")));
  }
  return { child, output, finished, firstLine, kill };
}

/** `installed` is the command line of another copy of the product. */
export async function machine(settings: NodeJS.ProcessEnv = {}, installed?: string[]): Promise<Machine> {
  const command = installed ?? [process.execPath, NEVER_OPTIMISE_WASM, await buildProduct()];
  const root = scratchFolder();
  const [home, userHome, temporary] = [join(root, "junior"), join(root, "user"), join(root, "tmp")];
  for (const folder of [userHome, temporary]) mkdirSync(folder);
  const env = {
    PATH: process.env.PATH,
    HOME: userHome,
    TMPDIR: temporary,
    ...(process.platform === "win32" && { USERPROFILE: userHome, TEMP: temporary }),
    JUNIOR_HOME: home,
    JUNIOR_PASSPHRASE: PASSPHRASE,
    ...settings,
  };
  const start: Machine["start"] = (args, options = {}) =>
    launch(command, args, userHome, { ...options, env: { ...env, ...options.env } });
  const run: Machine["run"] = (args, options) => start(args, options).finished;
  async function json(args: string[], options?: RunOptions): Promise<Json> {
    const result = await run([...args, "--json"], options);
    if (result.code !== 0)
      throw new Error(`${args.join(" ")} exited with ${result.code}: ${result.stdout}${result.stderr}`);
    return result.json;
  }
  return { root, home, env, start, run, json };
}

export interface TeamServer extends Machine {
  url: string;
  /** All that it has logged, across restarts. */
  logs(): string;
  kill(): Promise<void>;
  /** Starts it again on the same port. */
  restart(): Promise<void>;
  /** A new computer with a new account here. */
  enrol(settings?: NodeJS.ProcessEnv): Promise<Machine & { accountId: string; deviceId: string; recoveryKey: string }>;
}

/** `junior-sealed server start` in its own process. Give it DATABASE_URL. */
export async function teamServer(settings: NodeJS.ProcessEnv, installed?: string[]): Promise<TeamServer> {
  const host = await machine(settings, installed);
  const runs: Running[] = [];
  async function serve(port: string): Promise<string> {
    const running = host.start(["server", "start", "--port", port, "--json"]);
    runs.push(running);
    const { url, error } = await running.firstLine();
    if (!url) throw new Error(`The server did not start: ${error?.message}`);
    return url;
  }
  const url = await serve("0");
  const kill = async (): Promise<void> => void (await runs.at(-1)?.kill());
  let accounts = 0;
  return {
    ...host,
    url,
    kill,
    logs: () => runs.map(({ output }) => output.stdout + output.stderr).join(""),
    async restart() {
      await kill();
      await serve(new URL(url).port);
    },
    async enrol(deviceSettings) {
      const device = await machine(deviceSettings);
      const { code } = await host.json(["server", "invite", `counsel${++accounts}@example.com`]);
      return { ...device, ...(await device.json(["init", "--server", url, "--invite", code])) };
    },
  };
}
