// How every backend runs a command. The first process in the sandbox is a shell of ours. Its standard input brings
// the command, which so appears in no argument list or file, and then stays open as a lifeline: when it closes,
// because we closed it or because we died, that shell kills everything in the sandbox.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { constants } from "node:os";
import { join } from "node:path";
import type { Command, CommandResult } from "./backend.ts";

/** Both ends and the note between them fit in one tool result. */
const BYTES_KEPT_AT_EACH_END = 15_000;

/** Keeps the start and the end of a stream of any length, in constant memory. */
export class BoundedOutput {
  #start = Buffer.alloc(0);
  #end = Buffer.alloc(0);
  #total = 0;

  add(chunk: Buffer): void {
    this.#total += chunk.length;
    const room = BYTES_KEPT_AT_EACH_END - this.#start.length;
    if (room > 0) this.#start = Buffer.concat([this.#start, chunk.subarray(0, room)]);
    const rest = chunk.subarray(room).subarray(-BYTES_KEPT_AT_EACH_END);
    this.#end = Buffer.concat([this.#end, rest]).subarray(-BYTES_KEPT_AT_EACH_END);
  }

  read(): { output: string; truncated: boolean } {
    if (this.#total === this.#start.length + this.#end.length) {
      return { output: Buffer.concat([this.#start, this.#end]).toString(), truncated: false };
    }
    // A cut can fall inside a character; its pieces count as left out.
    const start = new TextDecoder("utf-8", { ignoreBOM: true }).decode(this.#start, { stream: true });
    const firstWhole = this.#end.subarray(0, 4).findIndex((byte) => (byte & 0xc0) !== 0x80);
    const end = this.#end.subarray(Math.max(firstWhole, 0)).toString();
    const leftOut = this.#total - 2 * BYTES_KEPT_AT_EACH_END;
    return { output: `${start}\n[about ${leftOut} bytes of output left out]\n${end}`, truncated: true };
  }
}

/** How long the lifeline has to work before the sandbox is ended from outside. */
const GRACE_MS = 1000;

/** Without `--norc`, bash takes a socket on standard input for a remote login and runs ~/.bashrc. */
export const BASH_FLAGS = ["--noprofile", "--norc", "-c"];

/** The proof, on Linux, that the shell is the first process of its own namespace. */
export const OWN_PID_NAMESPACE = "[ $$ = 1 ]";

/**
 * The arguments of the first bash in a sandbox. `kill -1` signals every process within reach, so nothing runs unless
 * the shell test `signalsConfined` shows that this reach ends at the sandbox. `setup` is the backend's own shell code.
 */
export function supervisorArguments(signalsConfined: string, setup: string[]): string[] {
  const script = [
    `${signalsConfined} || { echo "The sandbox does not confine signals."; exit 125; }`,
    // Node passes on the descriptors that it inherited, and each is a way out.
    `for fd in /dev/fd/*; do case $fd in */[012]) ;; *) eval "exec \${fd##*/}<&-" ;; esac; done`,
    "ulimit -c 0 || exit 125",
    ...setup,
    `IFS= read -rd '' cwd && IFS= read -rd '' line || exit 125`,
    // Input that is ready now can only be its end: we were cancelled, or died, while the sandbox was starting.
    "read -t 0 && exit 125",
    'cd -- "$cwd" 2>&1 || exit 125',
    "exec 3<&0 </dev/null 2>/dev/null",
    // It repeats for as long as this shell lives, since the lifeline may close before the command has started.
    "{ read -ru 3; while kill -KILL -1; kill -0 $$; do :; done; } & disown",
    // A subshell is much quicker to start than a second bash.
    '(exec 2>&1 3<&-; eval "unset cwd fd line; $line")',
    "exit",
  ];
  // On one line, so that the line numbers in bash's messages are the command's own.
  return [...BASH_FLAGS, script.join("; ")];
}

/** A sandbox that has been started with `supervisorArguments`. */
export interface Launch {
  child: ChildProcessWithoutNullStreams;
  /** Ends the sandbox from outside, for a command that has disabled the lifeline. */
  force(): void;
}

/** Hands the command to the sandbox, and settles when the sandbox has ended. */
export function supervise({ child, force }: Launch, command: Command): Promise<CommandResult> {
  return new Promise((resolve, reject) => {
    const output = new BoundedOutput();
    let ended: CommandResult["ended"] = "exited";
    let grace: NodeJS.Timeout | undefined;

    const end = (reason: CommandResult["ended"]): void => {
      if (grace) return;
      ended = reason;
      child.stdin.destroy();
      grace = setTimeout(force, GRACE_MS);
    };
    const cancel = (): void => end("cancelled");
    const timeout = setTimeout(() => end("timed-out"), command.timeoutMs);
    command.signal?.addEventListener("abort", cancel);

    child.on("error", reject);
    child.on("exit", () => end("exited"));
    child.on("close", (code, signal) => {
      clearTimeout(timeout);
      clearTimeout(grace);
      command.signal?.removeEventListener("abort", cancel);
      const exitCode = signal ? 128 + constants.signals[signal] : code;
      resolve({ ended, exitCode: ended === "exited" ? exitCode : null, ...output.read() });
    });
    child.stdout.on("data", (chunk) => output.add(chunk));
    child.stderr.on("data", (chunk) => output.add(chunk));
    // A sandbox that fails to start closes its input; its output says why.
    child.stdin.on("error", () => {});
    if (command.signal?.aborted) cancel();
    else child.stdin.write(`${join(command.folder, command.cwd)}\0${command.line}\0`);
  });
}
