// The purge, and what the server reports about deletion. The first release's server can only be asked to purge.
import {
  clockProblem,
  hasCode,
  type JuniorError,
  type RetentionState,
  retentionStateSchema,
  type Unpurged,
  unpurgedSchema,
} from "@junior-sealed/protocol";
import type { Account } from "../account/account.ts";

/** For `catch`: an older server has no such route. */
export function ifRouteMissing<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (hasCode(error, "route_not_found")) return fallback;
    throw error;
  };
}

/** Has the server delete this account's expired Conversations now. */
export async function purgeExpired({ link }: Account): Promise<void> {
  await link.bytes({ method: "POST", path: "/account/purge" });
}

export function retentionState({ link }: Account): Promise<RetentionState> {
  return link
    .json({ path: "/retention" }, retentionStateSchema)
    .catch(ifRouteMissing({ erasure: null, clockDoubt: null }));
}

/** The Conversations that have expired, and so are not listed, but are still stored. */
export async function unpurgedConversations({ link }: Account): Promise<Unpurged["conversations"]> {
  const none = { conversations: [] };
  return (await link.json({ path: "/account/unpurged" }, unpurgedSchema).catch(ifRouteMissing(none))).conversations;
}

/** The Conversations that are neither readable nor deleted because the server doubts its clock, if it does. */
export async function waitingOnClock(
  account: Account,
): Promise<{ ids: Set<string>; problem: JuniorError } | undefined> {
  const { clockDoubt } = await retentionState(account);
  if (!clockDoubt) return undefined;
  return {
    ids: new Set((await unpurgedConversations(account)).map(({ id }) => id)),
    problem: clockProblem(clockDoubt),
  };
}

/** Tells the embedded server that it really is `time`, so that it purges again. A team server has no such route. */
export async function confirmClock(account: Account, time: number): Promise<void> {
  await account.link.bytes({ method: "POST", path: "/clock/confirm", json: { time } });
  await purgeExpired(account);
}
