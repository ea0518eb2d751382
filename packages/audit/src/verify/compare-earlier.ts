// What only an earlier bundle can show: that the past has changed.
import { isDeepStrictEqual } from "node:util";
import { duration, moment } from "../words.ts";
import type { Evidence } from "./examine.ts";
import { type Finding, finding, findingAbout } from "./findings.ts";

function* describeRewrite(earlier: Evidence, { ledger, checkpoint }: Evidence): Iterable<Finding> {
  const since = `the bundle of ${moment(earlier.checkpoint.time)}`;
  const restore = ledger.actions.findLast(({ kind, time }) => kind === "restored" && time >= earlier.checkpoint.time);
  let hint = "";
  if (restore) hint = ` A restore from a backup, recorded on ${moment(restore.time)}, may explain it.`;
  else if (checkpoint.time < earlier.checkpoint.time)
    hint = " That bundle is the later one: give the older to --since.";
  yield finding("log_rewritten", `The audit log no longer starts with the records in ${since}.${hint}`);

  for (const [id, created] of earlier.ledger.created) {
    const receipt = earlier.ledger.deletions.get(id)?.receipt;
    const isKept =
      isDeepStrictEqual(ledger.created.get(id), created) &&
      (!receipt || isDeepStrictEqual(ledger.deletions.get(id)?.receipt, receipt));
    if (!isKept) yield findingAbout(id, "log_rewritten", `has a record in ${since} that is now changed or gone.`);
  }
  for (const [holdId, { placed }] of earlier.ledger.deadlines.holds) {
    if (isDeepStrictEqual(ledger.deadlines.holds.get(holdId)?.placed, placed)) continue;
    const predicate = `had a Hold in ${since} whose record is now changed or gone.`;
    yield placed.conversationId
      ? findingAbout(placed.conversationId, "log_rewritten", predicate)
      : finding("log_rewritten", `Account ${placed.accountId} ${predicate}`);
  }
}

function* checkSurvivors(earlier: Evidence, { ledger, inventory }: Evidence): Iterable<Finding> {
  const heads = new Map(inventory.map(({ conversationId, head }) => [conversationId, head]));
  const policySeconds = ledger.deadlines.shortestRetentionSince(earlier.checkpoint.time);
  for (const { conversationId: id, head: was, lastActivityAt, retentionSeconds } of earlier.inventory) {
    const receipt = ledger.deletions.get(id)?.receipt;
    const head = heads.get(id) ?? receipt?.head;
    if (!was || !head) continue;
    if (head.seq < was.seq || (head.seq === was.seq && head.hash !== was.hash)) {
      yield findingAbout(id, "events_missing", `has lost event ${was.seq}, which the earlier bundle shows.`);
    } else if (receipt?.reason === "expired" && head.seq === was.seq) {
      // With no new event, the owner cannot have chosen a shorter retention.
      const early = lastActivityAt + Math.min(retentionSeconds, policySeconds) * 1000 - receipt.time;
      if (early <= 0) continue;
      yield findingAbout(id, "purged_early", `was deleted ${duration(early)} before the earlier bundle had it expire.`);
    }
  }
}

/** `rootAtEarlierSize` is the root of the later log, cut to the earlier one's length. */
export function compareEarlier(earlier: Evidence, later: Evidence, rootAtEarlierSize: string | undefined): Finding[] {
  const isExtended = earlier.checkpoint.size === 0 || rootAtEarlierSize === earlier.checkpoint.root;
  return [...(isExtended ? [] : describeRewrite(earlier, later)), ...checkSurvivors(earlier, later)];
}
