import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Command, CommandResult } from "./backend.ts";
import { type Backend, COMMAND_ENVIRONMENT, SandboxFault } from "./backend.ts";
import { seatbeltArguments } from "./seatbelt-profile.ts";
import { supervise, supervisorArguments } from "./supervise.ts";

const PROGRAM = "/usr/bin/sandbox-exec";
const USE_CONTAINER = "Install podman or docker, and set JUNIOR_SANDBOX=container.";

/** Our parent runs as the same user, so only the profile can be what stops a signal to it. */
const PARENT_OUT_OF_REACH = "[ $PPID != 1 ] && ! kill -0 $PPID 2>/dev/null";

/** The macOS backend: a profile that denies everything but the system's programs and the folder. */
export function seatbelt(): Backend {
  if (!existsSync(PROGRAM)) throw new SandboxFault(`This Mac has no ${PROGRAM}.`, USE_CONTAINER);
  return {
    async run(command, hidden) {
      if (!command.writable) return runSeatbelt(command, hidden, "/var/empty");
      // macOS has no private folder in memory, and the granted folder is the one place on disk where content may go.
      const scratch = await mkdtemp(join(command.folder, ".junior-scratch-"));
      try {
        return await runSeatbelt(command, hidden, scratch);
      } finally {
        await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
      }
    },
    explain: (output) =>
      new SandboxFault(
        `Seatbelt could not start a command. It said: ${output}`,
        `It cannot start inside another sandbox, so run Junior Sealed directly. Otherwise: ${USE_CONTAINER}`,
      ),
  };
}

function runSeatbelt(command: Command, hidden: string[], scratch: string): Promise<CommandResult> {
  const args = [...seatbeltArguments(command, hidden), "/bin/bash", ...supervisorArguments(PARENT_OUT_OF_REACH, [])];
  const env = { ...COMMAND_ENVIRONMENT, LC_CTYPE: "en_US.UTF-8", HOME: scratch, TMPDIR: scratch };
  const child = spawn(PROGRAM, args, { cwd: "/", env, detached: true });
  const force = (): void => {
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // The process group has already ended.
    }
    child.stdout.destroy();
    child.stderr.destroy();
  };
  return supervise({ child, force }, command);
}
