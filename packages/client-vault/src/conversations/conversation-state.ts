import {
  type ConversationState,
  conversationStateSchema,
  hasCode,
  JuniorError,
  serverError,
} from "@junior-sealed/protocol";
import type { Account } from "../account/account.ts";
import { checkConversationId } from "../account/server-link.ts";
import { type ConversationKeys, conversationKeys } from "./conversation-keys.ts";
import { GoneConversations } from "./gone.ts";
import { Pins } from "./pins.ts";
import { receiptsForMissing, vanished } from "./receipts.ts";
import { waitingOnClock } from "./retention.ts";

/** A Conversation's state as the server reports it, and the keys to check it with. */
export interface StateAndKeys {
  state: ConversationState;
  keys: ConversationKeys;
}

/** Brings the account up to date too. A Conversation that is pinned, or that the signed log names, and is gone must have a Receipt. */
export async function fetchStateAndKeys(account: Account, id: string): Promise<StateAndKeys> {
  checkConversationId(id);
  let view = await account.ready();
  const pinned = await new Pins(account.vault).has(id);
  const state = await account.link
    .json({ path: `/conversations/${id}` }, conversationStateSchema)
    .catch(async (error) => {
      if (!hasCode(error, "conversation_not_found", "conversation_expired")) throw error;
      if (!pinned && !(await new GoneConversations(account.vault).namedIn(view.log)).includes(id)) throw error;
      const [receipt] = await receiptsForMissing(account, [id]);
      if (receipt) throw serverError("conversation_expired");
      const waiting = await waitingOnClock(account);
      throw waiting?.ids.has(id) ? new JuniorError("conversation_expired", waiting.problem.message) : vanished();
    });
  // Against the vault's log, which may be ahead of this process's: a device never writes under a generation that it knows is old.
  const known = account.pinnedLog()?.entries.length;
  if (state.logLength !== known || view.log.entries.length !== known) view = await account.refresh();
  return { state, keys: conversationKeys(view, id, state.keys) };
}

/** Runs `read`, and again whenever it fails while a rotation was changing the keys under it. */
export async function withStateAndKeys<T>(
  account: Account,
  id: string,
  read: (fetched: StateAndKeys) => Promise<T>,
): Promise<T> {
  const keysOf = ({ state }: StateAndKeys): string => JSON.stringify([state.logLength, state.keys]);
  let fetched = await fetchStateAndKeys(account, id);
  for (let attempt = 1; ; attempt++) {
    try {
      return await read(fetched);
    } catch (error) {
      if (attempt === 5 || !hasCode(error, "history_tampered", "key_missing", "conversation_expired")) throw error;
      const before = keysOf(fetched);
      // A forked device log of the same length shows only here, and is the better explanation.
      await account.refresh();
      fetched = await fetchStateAndKeys(account, id);
      if (keysOf(fetched) === before) throw error;
    }
  }
}
