export interface Command {
  /** A line for `bash -c`. */
  line: string;
  /** The granted folder's real path: all that the command sees of the user's files. */
  folder: string;
  /** Relative to `folder`, and already checked to lie inside it. */
  cwd: string;
  writable: boolean;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface CommandResult {
  ended: "exited" | "timed-out" | "cancelled";
  exitCode: number | null;
  /** Standard output and error as they came. When there was too much, the start and the end. */
  output: string;
  truncated: boolean;
}

/** Runs commands in a sandbox. When `run` settles, every process that the command started has ended. */
export interface Executor {
  run(command: Command): Promise<CommandResult>;
}

/** The chosen backend, and the result of its self-test. There is an executor only when it passed. */
export type Sandbox = {
  backend: "bubblewrap" | "seatbelt" | "podman" | "docker" | "none";
  /** Why this backend, in one sentence. */
  chosenBecause: string;
} & ({ passed: true; executor: Executor } | { passed: false; problem: string; fix: string });

/** Why a backend cannot be used, and what to do about it. */
export class SandboxFault extends Error {
  override name = "SandboxFault";
  readonly fix: string;

  constructor(problem: string, fix: string) {
    super(problem);
    this.fix = fix;
  }
}

/** One way to confine a command. It is not trusted until it has passed the self-test. */
export interface Backend {
  /** `hidden` are real paths outside the folder that must not show through a system folder. */
  run(command: Command, hidden: string[]): Promise<CommandResult>;
  /** The cause and the fix, given what the sandbox printed when it failed to start. */
  explain(output: string): SandboxFault;
}

/** All that a command finds in its environment, besides HOME and TMPDIR. */
export const COMMAND_ENVIRONMENT = {
  PATH: "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
  // With LANG, each program would load eleven more locale files. Without SHELL, bash would look up the user.
  LC_CTYPE: "C.UTF-8",
  SHELL: "/bin/bash",
  TERM: "dumb",
};

/** Where a command may write on Linux besides the folder. Each is in memory, and gone when the command ends. */
export const SCRATCH = { home: "/scratch", folders: ["/scratch", "/tmp", "/dev/shm"], bytesEach: 256 * 2 ** 20 };

export const MAX_PROCESSES = 256;

/** A core dump holds document text, and a crash reporter that takes it on a pipe may ignore `ulimit -c`. */
export const EMPTY_CORE_DUMPS = "echo 0 2>/dev/null >/proc/self/coredump_filter";
