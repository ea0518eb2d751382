import { type AuditRecord, DEFAULT_POLICY, type Policy } from "@junior-sealed/protocol";

export type HoldRecord = Extract<AuditRecord, { kind: "hold" }>;

export interface HoldHistory {
  placed: HoldRecord;
  released?: HoldRecord;
}

interface Owned {
  accountId: string | null;
  conversationId: string;
}

interface PolicyChange {
  time: number;
  policy: Policy;
}

/** Time for the purge itself to run, on top of its interval. */
const PURGE_RUN_MS = 10_000;
const BEFORE_ANY_POLICY: PolicyChange = { time: 0, policy: DEFAULT_POLICY };

/** The policies and Holds that the log has shown so far, and what they mean for a Conversation. */
export class Deadlines {
  readonly holds = new Map<string, HoldHistory>();
  readonly #policies: PolicyChange[] = [BEFORE_ANY_POLICY];
  /** By the id of the Conversation or account that is, or was, held. */
  readonly #scopes = new Map<string | null, { inForce: number; releasedAt: number }>();

  get policy(): Policy {
    return (this.#policies.at(-1) ?? BEFORE_ANY_POLICY).policy;
  }

  policyAt(time: number): Policy {
    return (this.#policies.findLast((change) => change.time <= time) ?? BEFORE_ANY_POLICY).policy;
  }

  /** The shortest retention that any policy has set from `time` on. */
  shortestRetentionSince(time: number): number {
    const later = this.#policies.filter((change) => change.time >= time).map(({ policy }) => policy.retentionSeconds);
    return Math.min(this.policyAt(time).retentionSeconds, ...later);
  }

  changePolicy({ time, policy }: PolicyChange): void {
    this.#policies.push({ time, policy });
  }

  /** The clock was put right at `time`, so whatever is dated later had in truth happened by then. */
  pullDatesBack(time: number): void {
    for (const change of this.#policies) change.time = Math.min(change.time, time);
    for (const scope of this.#scopes.values()) scope.releasedAt = Math.min(scope.releasedAt, time);
  }

  changeHold(record: HoldRecord): void {
    const known = this.holds.get(record.holdId);
    const { conversationId, accountId } = known?.placed ?? record;
    const scope = this.#scopes.get(conversationId ?? accountId) ?? { inForce: 0, releasedAt: 0 };
    this.#scopes.set(conversationId ?? accountId, scope);
    if (record.action === "placed" && !known) {
      this.holds.set(record.holdId, { placed: record });
      scope.inForce++;
    } else if (record.action === "released" && known && !known.released) {
      known.released = record;
      scope.inForce--;
      scope.releasedAt = record.time;
    }
  }

  isHeld({ accountId, conversationId }: Owned): boolean {
    return [accountId, conversationId].some((id) => this.#scopes.get(id)?.inForce);
  }

  /** Since when the Conversation has been both expired and free of Holds, or when it will be. */
  dueAt(conversation: Owned & { lastActivityAt: number }, ownRetentionSeconds: number): number {
    const releases = [conversation.accountId, conversation.conversationId].map(
      (id) => this.#scopes.get(id)?.releasedAt,
    );
    return Math.max(
      this.#expiredSince(conversation.lastActivityAt, ownRetentionSeconds),
      ...releases.map((time) => time ?? 0),
    );
  }

  /** How long after `dueAt` a purge may take. */
  allowanceAt(dueAt: number): number {
    return this.policyAt(dueAt).purgeIntervalSeconds * 1000 + PURGE_RUN_MS;
  }

  // A shorter policy expires old Conversations at the moment it is recorded, not in the past.
  #expiredSince(lastActivityAt: number, ownSeconds: number): number {
    let replacedAt = Infinity;
    for (let position = this.#policies.length - 1; position >= 0; position--) {
      const { time, policy } = this.#policies[position] ?? BEFORE_ANY_POLICY;
      const expiry = lastActivityAt + Math.min(ownSeconds, policy.retentionSeconds) * 1000;
      if (expiry >= time) return Math.min(expiry, replacedAt);
      replacedAt = time;
    }
    return 0;
  }
}
