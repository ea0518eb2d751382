import type { Account } from "@junior-sealed/client-vault";
import type { Library, Sandbox } from "@junior-sealed/local-tools";

/** What all of a process's Conversations share. */
export interface ThisDevice {
  account: Account;
  env: NodeJS.ProcessEnv;
  /** Runs the self-test once. */
  sandbox(): Promise<Sandbox>;
  /** Reads the library at a real path. */
  readLibrary(root: string): Promise<Library>;
  /** Aborts when the agent closes. */
  closing: AbortSignal;
}
