import {
  appendLeaf,
  deletionMessage,
  EMPTY_TREE,
  fromBase64,
  isSignedBy,
  leafHash,
} from "@junior-sealed/crypto-envelope/verify";
import { type AuditRecord, MAX_RETENTION_SECONDS, type Receipt } from "@junior-sealed/protocol";
import type { LogLine } from "../bundle/format.ts";
import { duration, moment } from "../words.ts";
import { Deadlines } from "./deadlines.ts";
import { Erasures } from "./erasures.ts";
import { type Finding, type FindingKind, finding, findingAbout } from "./findings.ts";

/** How far two honest clock readings may disagree. */
export const CLOCK_TOLERANCE_MS = 5 * 60_000;

/** Something that a person or the server did, as opposed to the start or end of a Conversation. */
export type Action = Exclude<AuditRecord, { kind: "created" | "purged" }>;

export interface Deletion {
  index: number;
  receipt: Receipt;
  dueAt: number;
}

/** The audit log, replayed from its start. Each record is judged by what came before it, never by its own claims. */
export class Ledger {
  readonly findings: Finding[] = [];
  readonly deadlines = new Deadlines();
  readonly erasures = new Erasures();
  readonly created = new Map<string, { accountId: string; time: number }>();
  readonly deletions = new Map<string, Deletion>();
  /** How many events of each Conversation its owner has cleared. */
  readonly cleared = new Map<string, number>();
  readonly actions: Action[] = [];
  tree = EMPTY_TREE;
  readonly #devices = new Map<string, { accountId: string; signingKey: string; isLive: boolean }>();
  #resetInProgress: string | null = null;

  /** `record` is the line's record, or undefined when that is outside its schema. */
  add(line: LogLine, record: AuditRecord | undefined): void {
    const index = this.tree.size;
    const leaf = record ? leafHash(JSON.stringify(line.record)) : line.leaf;
    this.tree = appendLeaf(this.tree, leaf).tree;
    if (!record) {
      const message = `Record ${line.index} of the audit log is outside its schema. It is left out, as it may hold text.`;
      this.findings.push(finding("record_outside_schema", message));
      return;
    }
    if (leaf !== line.leaf) {
      const id = "conversationId" in record ? record.conversationId : null;
      const cause = "was changed after it was logged.";
      this.findings.push(
        id
          ? findingAbout(id, "bad_proof", `has a record, number ${line.index}, that ${cause}`)
          : finding("bad_proof", `Record ${line.index} of the audit log ${cause}`),
      );
    }

    const unsound = this.erasures.add(record, index);
    if (unsound) this.findings.push(finding("erasure_unsound", `Record ${line.index} of the audit log ${unsound}`));
    if (record.kind === "purged") this.#addReceipt(record, index);
    else this.#resetInProgress = record.kind === "admin" && record.action === "reset" ? record.accountId : null;
    if (record.kind === "created") {
      const { conversationId, accountId, time } = record;
      if (this.created.has(conversationId)) this.#report(record, "log_mismatch", "was created twice.");
      else this.created.set(conversationId, { accountId, time });
    } else if (record.kind !== "purged") this.#addAction(record);
  }

  #report({ conversationId }: { conversationId: string }, kind: FindingKind, predicate: string): void {
    this.findings.push(findingAbout(conversationId, kind, predicate));
  }

  #addAction(record: Action): void {
    this.actions.push(record);
    if (record.kind === "policy") this.deadlines.changePolicy(record);
    if (record.kind === "hold") this.deadlines.changeHold(record);
    if (record.kind === "clock" && record.action !== "doubted") {
      for (const created of this.created.values()) created.time = Math.min(created.time, record.time);
      this.deadlines.pullDatesBack(record.time);
    }
    if (record.kind === "device") {
      const { accountId, deviceId, signingKey, action } = record;
      this.#devices.set(deviceId, { accountId, signingKey, isLive: action === "added" || action === "reinstated" });
    }
    if (record.kind === "cleared") {
      this.cleared.set(record.conversationId, (this.cleared.get(record.conversationId) ?? 0) + 1);
      if (this.deadlines.isHeld(record)) {
        this.#report(record, "purged_while_held", `had event ${record.seq} cleared while it was on hold.`);
      }
    }
  }

  #isRequested(receipt: Receipt): boolean {
    const { request } = receipt;
    const device = request && this.#devices.get(request.deviceId);
    if (!request || !device?.isLive || device.accountId !== receipt.accountId) return false;
    return isSignedBy(fromBase64(device.signingKey), deletionMessage(receipt, request), fromBase64(request.signature));
  }

  #addReceipt(receipt: Receipt, index: number): void {
    const { conversationId, time, reason, lastActivityAt, retentionSeconds } = receipt;
    const created = this.created.get(conversationId);
    const deleted = `was deleted on ${moment(time)}`;
    if (this.deletions.has(conversationId)) this.#report(receipt, "log_mismatch", "has more than one Receipt.");
    if (created?.accountId !== receipt.accountId) {
      this.#report(receipt, "log_mismatch", "has a Receipt, but its account's log does not show it being created.");
    }
    if (this.deadlines.isHeld({ conversationId, accountId: created?.accountId ?? receipt.accountId })) {
      this.#report(receipt, "purged_while_held", `${deleted}, while it was on hold.`);
    }

    const early = lastActivityAt + retentionSeconds * 1000 - time;
    if (reason === "expired" && early > 0) {
      this.#report(receipt, "purged_early", `${deleted}, ${duration(early)} before it expired.`);
    } else if (reason === "expired" && created && lastActivityAt < created.time - CLOCK_TOLERANCE_MS) {
      this.#report(receipt, "purged_early", `${deleted}, counting from a last activity before it was even created.`);
    } else if (reason === "deleted" && !this.#isRequested(receipt)) {
      this.#report(receipt, "bad_signature", `${deleted} on a request that none of its owner's devices signed.`);
    } else if (reason === "account_reset" && this.#resetInProgress !== receipt.accountId) {
      this.#report(receipt, "purged_early", `${deleted} for an account reset that no administrator is on record for.`);
    }

    // A Receipt gives the retention that applied. Where that is the policy's, the owner had chosen no less.
    const own = retentionSeconds < this.deadlines.policy.retentionSeconds ? retentionSeconds : MAX_RETENTION_SECONDS;
    this.deletions.set(conversationId, { index, receipt, dueAt: this.deadlines.dueAt(receipt, own) });
  }
}
