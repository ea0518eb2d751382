import { Chain } from "@junior-sealed/crypto-envelope/seal";
import type { DeviceLog } from "@junior-sealed/crypto-envelope/verify";
import { type EventPlace, type Head, hasCode, JuniorError } from "@junior-sealed/protocol";
import type { Account } from "../account/account.ts";
import { conversationRows } from "../conversations/conversation-list.ts";
import { eventPages } from "../conversations/event-pages.ts";
import { Pins } from "../conversations/pins.ts";
import { collectReceipts } from "../conversations/receipts.ts";
import { purgeExpired, unpurgedConversations } from "../conversations/retention.ts";

interface Claim {
  id: string;
  head: Head;
}

/** The head of the signed chain, or the pin if the chain lacks it. It needs to understand neither content nor stubs. */
async function verifyHead(
  account: Account,
  log: DeviceLog,
  { id, head }: Claim,
  pin: Head | undefined,
  part: "events" | "chain",
): Promise<Head | undefined> {
  const [chain, context] = [new Chain(), { conversationId: id, log }];
  for await (const page of eventPages(account.link, id, 0, head.seq + 1, part)) {
    for (const event of page) chain.skim(event, context);
  }
  // Losses that earlier rotations show are not this one's concern: their entries go on showing them.
  chain.settle(context, [], true);
  return !pin || chain.covers(pin) ? chain.head : pin;
}

/** Undefined only for a Conversation that has been deleted meanwhile. */
async function headFor(account: Account, log: DeviceLog, claim: Claim, pin?: Head): Promise<Head | undefined> {
  if (pin?.hash === claim.head.hash) return pin;
  try {
    return await verifyHead(account, log, claim, pin, "chain").catch((error) => {
      if (!hasCode(error, "route_not_found")) throw error;
      // The first release's server gives events only with their ciphertext.
      return verifyHead(account, log, claim, pin, "events");
    });
  } catch (error) {
    if (hasCode(error, "conversation_expired")) return undefined;
    // Only the pin can be trusted. Without one, the server's claim is signed. Readers still verify every event, and
    // the Conversation can open again if the server is repaired.
    if (hasCode(error, "history_tampered")) return pin ?? claim.head;
    if (!hasCode(error, "upgrade_needed")) throw error;
    throw new JuniorError(
      "upgrade_needed",
      `Conversation ${claim.id} was written by a newer version of Junior Sealed, and new keys made here could close it for good. No key was changed. A device that you were revoking is already suspended. Upgrade this device, and do this again.`,
    );
  }
}

/**
 * The heads that a rotation signs: one for every Conversation that the server holds. A revoked device's events count
 * only up to these, so a Conversation that was left out would never open again.
 */
export async function headsToFix(account: Account, log: DeviceLog): Promise<EventPlace[]> {
  const pins = new Pins(account.vault);
  const heads = new Map<string, Head>((await pins.all()).map((pin) => [pin.conversationId, pin]));
  const unlisted = new Set(heads.keys());

  await purgeExpired(account);

  // What has expired is not listed, yet a Hold or a corrected clock can bring it back. It is asked for before and
  // after the listing, so that a Conversation that expires or comes back meanwhile is not missed.
  const claims = new Map<string, Claim>();
  for (const claim of await unpurgedConversations(account)) claims.set(claim.id, claim);
  for await (const { id, head } of conversationRows(account)) claims.set(id, { id, head });
  for (const claim of await unpurgedConversations(account)) claims.set(claim.id, claim);
  for (const claim of claims.values()) {
    const head = await headFor(account, log, claim, heads.get(claim.id));
    if (!head) continue;
    heads.set(claim.id, head);
    unlisted.delete(claim.id);
  }
  // An older server cannot list what expired meanwhile, but it can delete it.
  await purgeExpired(account);

  // A broken audit log must not stand in the way of cutting off a thief. What has no Receipt keeps its head.
  if (unlisted.size) await collectReceipts(account, [...unlisted]).catch(() => {});
  for (const id of unlisted) if (!(await pins.has(id))) heads.delete(id);
  return [...heads].map(([conversationId, { seq, hash }]) => ({ conversationId, seq, hash }));
}
