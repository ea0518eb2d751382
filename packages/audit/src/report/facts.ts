import type { Checkpoint, Policy, Stub } from "@junior-sealed/protocol";
import { type InventoryRow, isWithin, type Period, type StubCount } from "../bundle/format.ts";
import type { HoldHistory } from "../verify/deadlines.ts";
import type { Erasable, ErasureSettings } from "../verify/erasures.ts";
import { type Evidence, type RetentionStatus, retentionStatusOf } from "../verify/examine.ts";
import type { Finding } from "../verify/findings.ts";
import { type DescribedTable, describeTables } from "../verify/known-columns.ts";
import type { Action, Deletion, Ledger } from "../verify/ledger.ts";

export type Stored = RetentionStatus & { row: InventoryRow; retentionSeconds: number };

export interface Rotation {
  accountId: string;
  generation: number;
  startedAt: number;
  completedAt?: number;
  /** The erasure of the keys that it replaced. Absent when erasure does not cover them. */
  erasure?: Erasable;
}

export type ProviderUse = Pick<Stub<"assistant_message">, "provider" | "route"> & { calls: number };

/** What the report and the spreadsheets say. The period limits what happened, never the findings or what is stored. */
export interface ReportFacts {
  publicKey: string;
  period: Period;
  checkpoint: Checkpoint;
  findings: Finding[];
  policy: Policy;
  /** Each policy recorded in the period, with the one that it replaced. */
  policyChanges: { time: number; policy: Policy; before?: Policy }[];
  stored: Stored[];
  created: number;
  /** `isLate` when an expired Conversation outlasted the purge interval. */
  deletions: (Deletion & { isLate: boolean; erasure?: Erasable })[];
  /** Absent while erasure is off. */
  erasure?: ErasureSettings & { since: number };
  holds: HoldHistory[];
  rotations: Rotation[];
  providers: ProviderUse[];
  actions: Action[];
  tables: DescribedTable[];
}

function rotationsOf({ actions, erasures }: Ledger): Rotation[] {
  const rotations: Rotation[] = [];
  const open = new Map<string, Rotation[]>();
  for (const record of actions) {
    if (record.kind !== "rotation") continue;
    const { accountId, generation, time } = record;
    const underWay = open.get(accountId) ?? [];
    if (record.action === "started") {
      const rotation = { accountId, generation, startedAt: time };
      rotations.push(rotation);
      open.set(accountId, [...underWay, rotation]);
    } else {
      // A rotation that another overtook ends with it.
      for (const rotation of underWay) Object.assign(rotation, { completedAt: time, erasure: erasures.of(record) });
      open.delete(accountId);
    }
  }
  return rotations;
}

function providersOf(stubs: StubCount[]): ProviderUse[] {
  const uses = new Map<string, ProviderUse>();
  for (const { type, stub, eventsInPeriod } of stubs) {
    if ((type !== "assistant_message" && type !== "compaction") || eventsInPeriod === 0) continue;
    const { provider, route } = stub as Stub<"assistant_message">;
    uses.set(provider + route, { provider, route, calls: (uses.get(provider + route)?.calls ?? 0) + eventsInPeriod });
  }
  return [...uses.values()].sort((a, b) => b.calls - a.calls);
}

export function reportFacts(
  evidence: Evidence,
  given: Pick<ReportFacts, "publicKey" | "period" | "findings">,
): ReportFacts {
  const { ledger, checkpoint } = evidence;
  const { deadlines } = ledger;
  const inPeriod = ({ time }: { time: number }): boolean => isWithin(given.period, time);
  const overlaps = (start: number, end = Infinity): boolean =>
    start < (given.period.to ?? Infinity) && end >= (given.period.from ?? 0);
  const policies = ledger.actions.filter((record) => record.kind === "policy");
  return {
    ...given,
    checkpoint,
    policy: deadlines.policy,
    policyChanges: policies
      .map(({ time, policy }, position) => ({ time, policy, before: policies[position - 1]?.policy }))
      .filter(inPeriod),
    stored: evidence.inventory.map((row) => ({
      row,
      retentionSeconds: Math.min(row.retentionSeconds, deadlines.policy.retentionSeconds),
      ...retentionStatusOf(row, evidence),
    })),
    created: [...ledger.created.values()].filter(inPeriod).length,
    deletions: [...ledger.deletions.values()]
      .filter(({ receipt }) => inPeriod(receipt))
      .map(({ index, receipt, dueAt }) => {
        const isLate = receipt.reason === "expired" && receipt.time > dueAt + deadlines.allowanceAt(dueAt);
        return { index, receipt, dueAt, isLate, erasure: ledger.erasures.of(receipt) };
      }),
    erasure: ledger.erasures.inForce,
    holds: [...deadlines.holds.values()].filter(({ placed, released }) => overlaps(placed.time, released?.time)),
    rotations: rotationsOf(ledger).filter(({ startedAt, completedAt }) => overlaps(startedAt, completedAt)),
    providers: providersOf(evidence.stubs),
    actions: ledger.actions.filter(inPeriod),
    tables: describeTables(evidence.tables),
  };
}
