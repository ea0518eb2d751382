// Which deletions erasure covers, and when each was erased, worked out from the order of the log's records.
import type { AuditRecord, ErasureReach } from "@junior-sealed/protocol";

type Covered = Extract<AuditRecord, { kind: "purged" | "rotation" }>;

export interface ErasureSettings {
  rollSeconds: number;
  windowSeconds: number;
}

/** A Receipt, or a finished rotation, that erasure covers. */
export interface Erasable {
  record: Covered;
  index: number;
  /** For a rotation, `since_rotation` means that some of the keys that it replaced may have been stored bare. */
  reach: Exclude<ErasureReach, "none">;
  dueAt: number;
  erasedAt?: number;
}

/** Time for the roll itself to run, and for a server to restart. */
const ALLOWANCE_MS = 15 * 60_000;

export class Erasures {
  /** Not yet erased, in the log's order. */
  waiting: Erasable[] = [];
  readonly #all = new Map<Covered, Erasable>();
  /** Each `rolled` record's epoch, by its place. */
  readonly #rolls = new Map<number, number>();
  /** The Conversations that began with erasure on. */
  readonly #beganErasable = new Set<string>();
  /** The accounts that began a Conversation while erasure was off. */
  readonly #hadBareKeys = new Set<string>();
  /** The accounts whose keys were all made with erasure on, and those whose rotation under way will make them so. */
  readonly #accounts = new Map<string, "rotating" | "rotated">();
  #settings: ErasureSettings = { rollSeconds: 0, windowSeconds: 0 };
  #since: number | undefined;

  /** Undefined while erasure is off. */
  get inForce(): (ErasureSettings & { since: number }) | undefined {
    return this.#since === undefined ? undefined : { ...this.#settings, since: this.#since };
  }

  /** Undefined for one that erasure does not cover. */
  of(record: Covered): Erasable | undefined {
    return this.#all.get(record);
  }

  /** Says what is wrong with the record, if anything is. */
  add(record: AuditRecord, index: number): string | undefined {
    if (record.kind === "erasure_settings") {
      this.#settings = { rollSeconds: record.rollSeconds, windowSeconds: record.windowSeconds };
    }
    // A restore starts every window again, and a longer window applies to what already waits.
    if (record.kind === "erasure_settings" || record.kind === "restored") {
      for (const waiting of this.waiting) {
        waiting.dueAt = Math.max(
          waiting.dueAt,
          this.#dueAfter((record.kind === "restored" ? record : waiting.record).time),
        );
      }
    }
    if (record.kind === "clock" && record.action !== "doubted") {
      for (const waiting of this.waiting) waiting.dueAt = Math.min(waiting.dueAt, this.#dueAfter(record.time));
    }
    if (record.kind === "rolled") {
      this.#rolls.set(index, record.epoch);
      this.#since ??= record.time;
    }
    if (record.kind === "erased") return this.#erase(record);
    if (this.#since !== undefined) this.#follow(record, index);
    else if (record.kind === "created") this.#hadBareKeys.add(record.accountId);
    return undefined;
  }

  #dueAfter(time: number): number {
    return time + (this.#settings.rollSeconds + this.#settings.windowSeconds) * 1000 + ALLOWANCE_MS;
  }

  #follow(record: AuditRecord, index: number): void {
    if (record.kind === "created") this.#beganErasable.add(record.conversationId);
    if (record.kind !== "purged" && record.kind !== "rotation") return;
    const account = this.#accounts.get(record.accountId);
    let reach: ErasureReach = account === "rotated" ? "since_rotation" : "none";
    if (record.kind === "purged") {
      if (this.#beganErasable.delete(record.conversationId)) reach = "all_copies";
    } else if (record.action === "started") {
      this.#accounts.set(record.accountId, account ?? "rotating");
      return;
    } else {
      if (account) this.#accounts.set(record.accountId, "rotated");
      reach = account !== "rotated" && this.#hadBareKeys.has(record.accountId) ? "since_rotation" : "all_copies";
    }
    if (reach === "none") return;
    const erasable = { record, index, reach, dueAt: this.#dueAfter(record.time) };
    this.#all.set(record, erasable);
    this.waiting.push(erasable);
  }

  #erase({ epoch, before, time }: Extract<AuditRecord, { kind: "erased" }>): string | undefined {
    // A later deletion may have had its key under the next epoch, which still exists.
    if (this.#rolls.get(before) !== epoch + 1) {
      return `says that erasure key ${epoch} covered the deletions before record ${before}, which is not where it was replaced.`;
    }
    for (const waiting of this.waiting) if (waiting.index < before) waiting.erasedAt = time;
    this.waiting = this.waiting.filter(({ index }) => index >= before);
    return undefined;
  }
}
