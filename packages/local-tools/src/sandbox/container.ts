import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Command, CommandResult } from "./backend.ts";
import {
  type Backend,
  COMMAND_ENVIRONMENT,
  EMPTY_CORE_DUMPS,
  MAX_PROCESSES,
  SandboxFault,
  SCRATCH,
} from "./backend.ts";
import { containerUser, ENGINE_TIMEOUT_MS, type Engine, imageId } from "./container-engine.ts";
import { ownerLabel, sweep } from "./container-sweep.ts";
import { containerFilter } from "./seccomp.ts";
import { OWN_PID_NAMESPACE, supervise, supervisorArguments } from "./supervise.ts";

const MEMORY_BYTES = 2 ** 30;
/** One processor: the whole of each scheduling period. */
const CPU_PERIOD_US = 100_000;

/** Each limit, and its file in cgroup v2 and v1. */
const LIMITS = [
  { name: "memory", value: MEMORY_BYTES, files: "memory.max memory/memory.limit_in_bytes" },
  { name: "process", value: MAX_PROCESSES, files: "pids.max pids/pids.max" },
  { name: "CPU", value: CPU_PERIOD_US, files: "cpu.max cpu/cpu.cfs_quota_us" },
];

/** An engine that cannot set a limit may only warn. So before each command, ask the kernel. */
const VERIFY_LIMITS = LIMITS.map(({ name, value, files }) => {
  const holds = `for file in ${files}; do read -r value _ </sys/fs/cgroup/$file && break; done; [ "$value" = ${value} ]`;
  return `(${holds}) 2>/dev/null || { echo "The ${name} limit does not hold."; exit 125; }`;
});

const CONFINEMENT = [
  ["--rm", "--interactive", "--pull=never", "--stop-timeout=0", "--no-healthcheck", "--hostname=sandbox"],
  ["--network=none", "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges"],
  // Under SELinux, the other choice is to relabel the user's files.
  ["--security-opt=label=disable"],
  // A container's log is a copy of its output on disk.
  ["--log-driver=none"],
  [`--memory=${MEMORY_BYTES}`, `--memory-swap=${MEMORY_BYTES}`, `--pids-limit=${MAX_PROCESSES}`],
  [`--cpu-period=${CPU_PERIOD_US}`, `--cpu-quota=${CPU_PERIOD_US}`],
  SCRATCH.folders.map((path) => `--tmpfs=${path}:rw,exec,nosuid,nodev,mode=1777,size=${SCRATCH.bytesEach}`),
].flat();

const PODMAN_ONLY = [
  // Its defaults: scratch folders with no bound, our proxy settings, and two bytes of input that detach the client.
  ["--read-only-tmpfs=false", "--http-proxy=false", "--detach-keys="],
  // It fails to start where it may not raise these to its own defaults.
  ["--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096"],
].flat();

/** The podman or docker backend: a new container for each command, from an image that is already on this machine. */
export async function container(engine: Engine, image: string | undefined): Promise<Backend> {
  if (!image) {
    throw new SandboxFault(
      "JUNIOR_SANDBOX_IMAGE is not set.",
      `Set it to a local image that has bash. \`${engine.name} images\` lists them.`,
    );
  }
  const user = await containerUser(engine);
  await sweep(engine);
  const environment = Object.entries({ ...COMMAND_ENVIRONMENT, HOME: SCRATCH.home, TMPDIR: "/tmp" });
  const start = [
    [...CONFINEMENT, ...(engine.name === "podman" ? PODMAN_ONLY : []), `--user=${user}`, "--workdir=/"],
    // `env -i` drops what the image and the engine put in the environment.
    ["--entrypoint=env", await imageId(engine, image), "-i", ...environment.map((entry) => entry.join("="))],
    ["bash", ...supervisorArguments(OWN_PID_NAMESPACE, [...VERIFY_LIMITS, EMPTY_CORE_DUMPS])],
  ].flat();
  return { run: (command) => runContainer(engine, start, command), explain: (output) => explain(engine, output) };
}

async function runContainer(engine: Engine, start: string[], command: Command): Promise<CommandResult> {
  const name = `junior-sealed-${randomUUID()}`;
  const filterFile = join(tmpdir(), `${name}.json`);
  const options = { env: engine.env, cwd: "/", detached: true };
  // A container outlives its client. This shell outlives us, and cleans up when its input closes for any reason.
  const cleanUp = 'read -r _; "$1" rm --force "$2"; /bin/rm -f "$3"';
  const cleaner = spawn("/bin/sh", ["-c", cleanUp, "sh", engine.program, name, filterFile], {
    ...options,
    stdio: ["pipe", "ignore", "ignore"],
  });
  await once(cleaner, "spawn");
  const cleaned = once(cleaner, "exit");
  try {
    await writeFile(filterFile, containerFilter(), { flag: "wx", mode: 0o600 });
    const own = [
      `--name=${name}`,
      `--label=${ownerLabel(process.pid, command.timeoutMs)}`,
      `--security-opt=seccomp=${filterFile}`,
      `--mount=${folderMount(engine, command)}`,
    ];
    const child = spawn(engine.program, ["--log-level=error", "run", ...own, ...start], options);
    const force = (): void => {
      cleaner.stdin.destroy();
      killIfStuck(child);
    };
    return await supervise({ child, force }, command);
  } finally {
    cleaner.stdin.destroy();
    killIfStuck(cleaner);
    await cleaned;
  }
}

/** An engine that has stopped answering must not hold up the Turn for ever. */
function killIfStuck(child: ChildProcess): void {
  setTimeout(() => child.kill("SIGKILL"), ENGINE_TIMEOUT_MS).unref();
}

function folderMount(engine: Engine, { folder, writable }: Command): string {
  const fields = ["type=bind", `source=${folder}`, `target=${folder}`];
  if (!writable) fields.push("readonly");
  // podman would leave a drive that is mounted inside the folder writable.
  if (!writable && engine.name === "podman") fields.push("bind-nonrecursive");
  // The option is a line of CSV, and a folder's name may hold commas and quotes.
  return fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(",");
}

function explain({ name }: Engine, output: string): SandboxFault {
  const said = `It said: ${output}`;
  if (/limit does not hold|cgroup/i.test(output)) {
    return new SandboxFault(
      `${name} cannot enforce the memory, process and CPU limits. ${said}`,
      "Without root it needs cgroup v2, with the cpu, memory and pids controllers delegated to your user. Set that up, or set JUNIOR_SANDBOX=native.",
    );
  }
  if (/(bash|env)\W.*(not found|no such file)/i.test(output)) {
    return new SandboxFault(`The image lacks bash or env. ${said}`, "Set JUNIOR_SANDBOX_IMAGE to one that has both.");
  }
  return new SandboxFault(
    `${name} could not start a container. ${said}`,
    `Check that \`${name} run\` works on this machine for your user, or set JUNIOR_SANDBOX=native.`,
  );
}
