import { useEffect, useState } from "react";
import { announceServerBack } from "../calls/server-back.ts";
import { type Query, useQuery } from "../calls/use-query.ts";
import { isOffline } from "../plain-words.ts";
import type { Listed } from "./window-context.ts";

const RELIST_MS = 10_000;
const RETRY_MS = 2000;
const SLOW_MS = 6000;

export interface Listing extends Query<"list"> {
  rows: Listed[];
  /** The server has been asked, and has been silent for a while. */
  slow: boolean;
}

/** The Conversations, listed regularly and as each one's time runs out, so that expired titles leave the screen. */
export function useListing(): Listing {
  const list = useQuery("list", {});
  const { data, loading, problem, reload } = list;
  const [slow, setSlow] = useState(false);
  const msLeft = ({ held, expiresAt }: Listed): number =>
    held || expiresAt === null ? Number.POSITIVE_INFINITY : expiresAt - Date.now();
  // With no server to ask, this device's clock decides.
  const rows = (data ?? []).filter((row) => !(problem || slow) || msLeft(row) > 0);
  const isAway = slow || isOffline(problem);
  useEffect(() => {
    if (!loading) setSlow(false);
    const wait = Math.max(1000, Math.min(isOffline(problem) ? RETRY_MS : RELIST_MS, ...rows.map(msLeft)));
    const timer = loading ? setTimeout(setSlow, SLOW_MS, true) : setTimeout(reload, wait);
    return () => clearTimeout(timer);
  }, [loading, data, problem, reload]);
  useEffect(() => {
    if (!isAway) announceServerBack();
  }, [isAway]);
  return { ...list, rows, slow };
}
