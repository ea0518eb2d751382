import type { Sandbox } from "./backend.ts";
import { SandboxFault } from "./backend.ts";
import { chooseBackend } from "./choose-backend.ts";
import { guardedExecutor } from "./guarded-executor.ts";
import { selfTest } from "./self-test.ts";

export type { Command, CommandResult, Executor, Sandbox } from "./backend.ts";

export interface SandboxOptions {
  /** Where JUNIOR_SANDBOX, JUNIOR_SANDBOX_IMAGE and PATH are read. Commands inherit none of it. */
  env?: NodeJS.ProcessEnv;
  /** Paths, such as JUNIOR_HOME, that no command may see even when they lie under a system folder. */
  hidden?: string[];
}

/** Sets up the chosen backend and runs its self-test. Never rejects: a failure comes back with its cause and fix. */
export async function openSandbox({ env = process.env, hidden = [] }: SandboxOptions = {}): Promise<Sandbox> {
  const { open, ...choice } = chooseBackend(env, process.platform);
  try {
    const backend = await open();
    await selfTest(backend);
    return { ...choice, passed: true, executor: guardedExecutor(backend, hidden) };
  } catch (error) {
    if (error instanceof SandboxFault) return { ...choice, passed: false, problem: error.message, fix: error.fix };
    return {
      ...choice,
      passed: false,
      problem: `The sandbox's self-test could not run (${(error as NodeJS.ErrnoException).code ?? "unknown error"}).`,
      fix: "Check that bash is installed, that the temporary folder can be written to, and that programs may listen on 127.0.0.1.",
    };
  }
}
