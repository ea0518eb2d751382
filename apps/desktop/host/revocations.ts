import {
  type Agent,
  type OwedRevocation,
  type Problem,
  problemOf,
  type RotationOptions,
  type RotationResult,
} from "@junior-sealed/agent";
import { hasCode } from "@junior-sealed/protocol";
import { isTemporary, pause, RETRY_MS } from "./retry.ts";

const LONG_RETRY_MS = 60_000;
const NOT_ALL_RESEALED: Problem = {
  code: "history_tampered",
  message: "Some of it cannot be opened. Finish this under Devices in Settings.",
};

export interface ShownRevocation {
  deviceId: string;
  name: string;
  /** The signed log has the revocation, so only the resealing is left. */
  cutOff: boolean;
  /** Why the last attempt failed. */
  problem?: Problem;
}

/** A revocation is written down before it is tried, and is tried until it is done, across locks and restarts. */
export class Revocations {
  readonly #agent: Agent;
  readonly #locked: AbortSignal;
  readonly #attempts = new Map<string, Promise<RotationResult>>();
  readonly #problems = new Map<string, Problem>();

  constructor(agent: Agent, locked: AbortSignal) {
    this.#agent = agent;
    this.#locked = locked;
    void this.retryAll();
  }

  /** Never rejects: `owed` reports an attempt that failed, and a record that does not open. */
  async retryAll(): Promise<void> {
    await this.#agent.unfinished.revocations.all().then(
      (all) => Promise.allSettled(all.map((owed) => this.#attempt(owed))),
      () => {},
    );
  }

  async owed(): Promise<ShownRevocation[]> {
    return (await this.#agent.unfinished.revocations.all()).map(({ deviceId, name }) => ({
      deviceId,
      name,
      cutOff: this.#agent.devices.statusInLog(deviceId) === "revoked",
      problem: this.#problems.get(deviceId),
    }));
  }

  /** Rejects if the first attempt fails. Later ones follow by themselves. */
  async revoke(owed: OwedRevocation, options?: RotationOptions): Promise<RotationResult> {
    await this.#agent.unfinished.revocations.set(owed.deviceId, owed);
    return this.#attempt(owed, options);
  }

  #attempt(owed: OwedRevocation, options?: RotationOptions): Promise<RotationResult> {
    const { deviceId } = owed;
    const attempt =
      this.#attempts.get(deviceId) ?? this.#run(owed, options).finally(() => this.#attempts.delete(deviceId));
    this.#attempts.set(deviceId, attempt);
    return attempt;
  }

  async #run({ deviceId, keep }: OwedRevocation, options?: RotationOptions): Promise<RotationResult> {
    const { devices, unfinished } = this.#agent;
    try {
      const result = await devices.revoke(deviceId, { ...options, keep, signal: this.#locked });
      if (result.complete) {
        await unfinished.revocations.set(deviceId, undefined);
        this.#problems.delete(deviceId);
      } else {
        this.#problems.set(deviceId, NOT_ALL_RESEALED);
        this.#retry(deviceId, LONG_RETRY_MS).catch(() => {});
      }
      return result;
    } catch (error) {
      this.#problems.set(deviceId, problemOf(error));
      // Only what this device knows can end the attempts. A server's refusal must not make the warning go away.
      const isImpossible =
        [this.#agent.identity().deviceId, ...keep].includes(deviceId) ||
        (hasCode(error, "device_not_found") && devices.statusInLog(deviceId) === "unknown");
      if (isImpossible) await unfinished.revocations.set(deviceId, undefined);
      else this.#retry(deviceId, isTemporary(error) ? RETRY_MS : LONG_RETRY_MS).catch(() => {});
      throw error;
    }
  }

  async #retry(deviceId: string, afterMs: number): Promise<void> {
    await pause(afterMs, this.#locked);
    const owed = !this.#locked.aborted && (await this.#agent.unfinished.revocations.get(deviceId));
    if (owed) await this.#attempt(owed);
  }
}
