import type { ReactNode } from "react";
import { Notice } from "../parts/notice.tsx";
import { isOffline, plainWords } from "../plain-words.ts";
import { useWindow } from "./window-context.ts";

/** Each revocation that was asked for and is not done. It cannot be dismissed. */
export function RevocationNotices(): ReactNode {
  return useWindow().revocations.map(({ deviceId, name, cutOff, problem }) => (
    <Notice key={deviceId} tone={cutOff ? "warning" : "danger"} icon="device">
      {cutOff
        ? `${name} is cut off, but your history is not all resealed yet.`
        : `${name} is not revoked yet, and may still read your Conversations.`}{" "}
      {problem && (isOffline(problem) ? "The server cannot be reached." : plainWords(problem))} The app keeps trying
      while it is open and unlocked.
    </Notice>
  ));
}
