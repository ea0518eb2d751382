import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync, lstatSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { release } from "node:os";
import type { Readable, Writable } from "node:stream";
import { isWithin, realLocation } from "../folder/real-paths.ts";
import type { Command } from "./backend.ts";
import {
  type Backend,
  COMMAND_ENVIRONMENT,
  EMPTY_CORE_DUMPS,
  MAX_PROCESSES,
  SandboxFault,
  SCRATCH,
} from "./backend.ts";
import { findProgram } from "./find-program.ts";
import { bpfFilter, hasFilter } from "./seccomp.ts";
import { BASH_FLAGS, OWN_PID_NAMESPACE, supervise, supervisorArguments } from "./supervise.ts";

const PROGRAM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib64"];
/** What programs need in order to start. The rest of /etc can hold secrets. */
const PROGRAM_SETTINGS = ["/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/fonts"];

const FD = { options: 3, filter: 4, info: 5 };
const OR_CONTAINER = "or set JUNIOR_SANDBOX=container.";

/** Runs outside the sandbox, and sees nothing of the command line. */
const LAUNCHER = [
  EMPTY_CORE_DUMPS,
  // When memory runs out, the kernel should end the command and not the user's other programs.
  "echo 1000 2>/dev/null >/proc/self/oom_score_adj",
  // Node's pipes are sockets, on which `> /dev/stderr` fails. `cat` puts a real pipe in between.
  'exec "$@" > >(exec cat) 2>&1',
].join("\n");

/** The Linux backend: an empty root that holds only the system's programs and the folder. */
export function bubblewrap(env: NodeJS.ProcessEnv): Backend {
  const program = findProgram("bwrap", env);
  if (!program) {
    throw new SandboxFault(
      "bubblewrap (bwrap) is not installed.",
      "Install it with `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`.",
    );
  }
  if (!hasFilter(process.arch)) {
    throw new SandboxFault(
      `The sandbox has no system call filter for ${process.arch} processors.`,
      `Use an x64 or arm64 machine, ${OR_CONTAINER}`,
    );
  }
  const filter = bpfFilter(process.arch);
  const system = systemMounts();
  // Before Linux 5.14 this limit counted the user's processes outside the sandbox too.
  const countsAlone = release().localeCompare("5.14", "en", { numeric: true }) >= 0;
  const supervisor = supervisorArguments(
    OWN_PID_NAMESPACE,
    countsAlone ? [`ulimit -u ${MAX_PROCESSES} 2>/dev/null`] : [],
  );
  const launch = [...BASH_FLAGS, LAUNCHER, "bash", program, "--args", `${FD.options}`, "bash", ...supervisor];

  return {
    run(command, hidden) {
      const options = [...confinement(), ...system, ...hidden.flatMap(cover), ...folderMounts(command)];
      const child = spawn("/bin/bash", launch, {
        cwd: "/",
        env: { PATH: COMMAND_ENVIRONMENT.PATH, SHELL: COMMAND_ENVIRONMENT.SHELL },
        stdio: ["pipe", "pipe", "pipe", "pipe", "pipe", "pipe"],
        // Ctrl-C in a terminal is ours to handle: it reaches the command as a cancellation.
        detached: true,
      }) as ChildProcessWithoutNullStreams;
      send(child.stdio[FD.options] as Writable, `${options.join("\0")}\0`);
      send(child.stdio[FD.filter] as Writable, filter);
      return supervise({ child, force: forceFor(child) }, command);
    },
    explain: (output) => explainBubblewrap(output, program, appArmorRestrictsNamespaces()),
  };
}

function send(pipe: Writable, data: string | Buffer): void {
  // A bwrap that fails early closes the pipe; its output says why.
  pipe.on("error", () => {}).end(data);
}

/** Kills the sandbox's first process rather than bwrap, which then exits only once the kernel has ended the rest. */
function forceFor(bwrap: ChildProcess): () => void {
  let info = "";
  (bwrap.stdio.at(FD.info) as Readable).on("data", (chunk) => {
    info += chunk;
  });
  return () => {
    if (bwrap.exitCode !== null || bwrap.signalCode !== null) return;
    const first = /"child-pid": (\d+),/.exec(info)?.[1];
    try {
      if (first) process.kill(Number(first), "SIGKILL");
      else bwrap.kill("SIGKILL");
    } catch {
      // It has just ended by itself.
    }
  };
}

function confinement(): string[] {
  const environment = { ...COMMAND_ENVIRONMENT, HOME: SCRATCH.home, TMPDIR: "/tmp" };
  return [
    // `--unshare-all` alone would go on without a user namespace.
    ["--unshare-all", "--unshare-user", "--hostname", "sandbox"],
    ["--cap-drop", "ALL", "--seccomp", `${FD.filter}`, "--new-session"],
    // The kernel reports the end of a namespace's first process only when all the others are gone.
    ["--as-pid-1", "--die-with-parent", "--info-fd", `${FD.info}`],
    ["--clearenv", ...Object.entries(environment).flatMap((entry) => ["--setenv", ...entry])],
  ].flat();
}

function systemMounts(): string[] {
  const programs = PROGRAM_FOLDERS.filter(existsSync).map((path) =>
    lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path],
  );
  return [
    ...programs,
    ...PROGRAM_SETTINGS.map((path) => ["--ro-bind-try", path, path]),
    ["--proc", "/proc", "--dev", "/dev"],
    ...SCRATCH.folders.map((path) => ["--size", `${SCRATCH.bytesEach}`, "--tmpfs", path]),
  ].flat();
}

/** Mounts something empty over a hidden path, if it would otherwise show. */
function cover(path: string): string[] {
  const shows = [...PROGRAM_FOLDERS, ...PROGRAM_SETTINGS].some((folder) => isWithin(folder, path));
  if (!shows || !existsSync(path)) return [];
  return statSync(path).isDirectory() ? ["--tmpfs", path, "--remount-ro", path] : ["--ro-bind", "/dev/null", path];
}

function folderMounts({ folder, writable }: Command): string[] {
  return [
    [writable ? "--bind" : "--ro-bind", folder, folder],
    // The root and /dev are in memory with no bound, and /proc holds the kernel's settings.
    ...["/", "/dev", "/proc"].map((path) => ["--remount-ro", path]),
  ].flat();
}

function appArmorRestrictsNamespaces(): boolean {
  const setting = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
  try {
    return readFileSync(setting, "utf8").trim() === "1";
  } catch {
    return false;
  }
}

/** The cause and the fix for what bwrap printed when it could not start. */
function explainBubblewrap(output: string, program: string, appArmorRestricts: boolean): SandboxFault {
  const said = `It said: ${output}`;
  if (/Unknown option/.test(output)) {
    return new SandboxFault(`This bubblewrap is too old. ${said}`, `Install version 0.8 or later, ${OR_CONTAINER}`);
  }
  if (/RTM_NEWADDR|setting up uid map/.test(output) || (appArmorRestricts && /permi/i.test(output))) {
    const profile = `abi <abi/4.0>, profile bwrap ${realLocation(program)} flags=(unconfined) { userns, }`;
    return new SandboxFault(
      `bubblewrap may not use the namespaces it creates. AppArmor does this on Ubuntu 24.04 and later. ${said}`,
      `Have an administrator save the line \`${profile}\` as /etc/apparmor.d/bwrap, then run \`sudo apparmor_parser -r /etc/apparmor.d/bwrap\`.`,
    );
  }
  if (/namespace|mount proc/i.test(output)) {
    return new SandboxFault(
      `This system does not let bubblewrap create its namespaces. ${said}`,
      `Run Junior Sealed outside any container, have an administrator allow user namespaces (the sysctls user.max_user_namespaces and kernel.unprivileged_userns_clone), ${OR_CONTAINER}`,
    );
  }
  return new SandboxFault(`bubblewrap could not start. ${said}`, `Reinstall bubblewrap and bash, ${OR_CONTAINER}`);
}
