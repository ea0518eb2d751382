import {
  type Agent,
  type OwedRevocation,
  type Problem,
  problemOf,
  type RotationOptions,
  type RotationResult,
} from "@junior-sealed/agent";
import { hasCode } from "@junior-sealed/protocol";
import { pause } from "./changes.ts";
import { isPassing, RETRY_MS } from "./offline.ts";

const LONG_RETRY_MS = 60_000;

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
  readonly #left: AbortSignal;
  readonly #attempts = new Map<string, Promise<RotationResult>>();
  readonly #problems = new Map<string, Problem>();

  constructor(agent: Agent, left: AbortSignal) {
    this.#agent = agent;
    this.#left = left;
    // A record that does not open is reported by `owed`.
    void agent.unfinished.revocations.all().then(
      (all) => Promise.allSettled(all.map((owed) => this.#attempt(owed))),
      () => {},
    );
  }

  async owed(): Promise<ShownRevocation[]> {
    return (await this.#agent.unfinished.revocations.all()).map(({ deviceId, name }) => ({
      deviceId,
      name,
      cutOff: this.#agent.devices.isRevoked(deviceId),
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
      const result = await devices.revoke(deviceId, { ...options, keep, signal: this.#left });
      await unfinished.revocations.set(deviceId, undefined);
      this.#problems.delete(deviceId);
      return result;
    } catch (error) {
      this.#problems.set(deviceId, problemOf(error));
      if (hasCode(error, "invalid_arguments", "device_not_found"))
        await unfinished.revocations.set(deviceId, undefined);
      else this.#retry(deviceId, isPassing(error) ? RETRY_MS : LONG_RETRY_MS).catch(() => {});
      throw error;
    }
  }

  async #retry(deviceId: string, afterMs: number): Promise<void> {
    await pause(afterMs, this.#left);
    const owed = !this.#left.aborted && (await this.#agent.unfinished.revocations.get(deviceId));
    if (owed) await this.#attempt(owed);
  }
}
