import type { ErasureKey } from "@junior-sealed/crypto-envelope/erasure";
import { ERASURE_PROBLEMS, type ErasureProblem, JuniorError } from "@junior-sealed/protocol";

/** The epochs that a store holds, which have no gaps. Those before `oldest` are destroyed. */
export interface StoreContents {
  /** Tells a store that has lost our keys from one that never had them. Null for a store that is not there yet. */
  id: string | null;
  oldest: number;
  /** 0 in a store that has never been used. */
  newest: number;
}

/** Where erasure keys live, apart from the database and its backups. Every method throws `ErasureStopped`. */
export interface KeyStore {
  /** Changes nothing. */
  describe(): Promise<StoreContents>;
  /** Makes `epoch` the newest, durably. It never replaces a key, and starts an empty store only when `mayBeEmpty`. */
  allocate(epoch: number, mayBeEmpty: boolean): Promise<void>;
  /** A handle for a key of the newest epoch. The database keeps it, and it is useless without the store. */
  issue(epoch: number): Promise<string>;
  open(epoch: number, handle: string): Promise<ErasureKey>;
  /** Destroys `epoch` and all before it, provided that the store's newest is still `newest`. */
  destroy(epoch: number, newest: number): Promise<void>;
}

/** Erasure cannot go on until someone acts. A device is told only that the server is unavailable. */
export class ErasureStopped extends JuniorError {
  readonly problem: ErasureProblem;

  /** `detail` holds codes and ids, and never what a store answered. */
  constructor(problem: ErasureProblem, detail?: string) {
    super("erasure_stopped", `${ERASURE_PROBLEMS[problem]}${detail ? ` (${detail})` : ""}`);
    this.problem = problem;
  }
}
