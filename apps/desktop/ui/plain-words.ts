// The app's own words for errors, counts and times.
import type { Problem } from "@junior-sealed/agent";
import type { LIBRARY, RemedyKind } from "@junior-sealed/protocol";

const NEXT_STEPS: Record<RemedyKind, string> = {
  "set-up": "Open Junior Sealed again to set it up.",
  "use-another-home": "Open Junior Sealed again to unlock it.",
  "check-home": "Check that the app's data folder is one that you can write to.",
  "avoid-home": "Choose a folder that holds only the documents to work on.",
  "give-passphrase": "Enter a passphrase.",
  "use-https": "Use its https:// address.",
  recover: "Otherwise, use your recovery key.",
  "save-recovery-key": "Save your recovery key before you add a device.",
  "replace-recovery-key": "If you still have it, you can replace it in Settings.",
  "accept-restore": "If your administrator restored a backup, you can accept the loss once they confirm it.",
  "read-about-restore": "Ask whether they restored a backup.",
  "set-up-afresh": "If they restored a backup, set this computer up afresh, and revoke every lost device again.",
  "restore-or-set-up":
    "If your administrator restored a backup, accept it on a device that is older than the backup. If they reset your account, start again with a new invitation.",
  "confirm-date": "If it is right, confirm it beside your list of Conversations, or tell your administrator.",
  "mend-key-store":
    "Here the store is the file erasure.keys in the app's data folder. Restore that whole folder from one backup.",
  "list-devices": "Choose another from the list.",
  "list-conversations": "Choose another from the list.",
  "list-approvals": "Look at the Conversation again to see what still waits.",
  "list-rules": "It may have been removed already.",
  "choose-folder": "Choose one first.",
  "choose-own-copy": "Carry on there, or choose this computer's own copy of it.",
  "choose-moved-folder": "Choose it again where it is now.",
  "test-sandbox": "Settings shows whether commands can run.",
  "choose-model": "Questions cannot be answered yet, but you can still read, search and compare.",
  "choose-own-model": "Ask your administrator, or choose your own in Settings.",
  "use-team-model": "Choose your team's model in Settings.",
  "complete-model": "Fill them in under Settings.",
  "check-model-name": "Check the model's name and address in Settings; with Ollama, pull the model first.",
  "check-model-or-restart": "Check the model's name in Settings, or start a new conversation.",
  "check-model-address": "Check the model's address in Settings, and any proxy.",
  "use-final-address": "Enter the final address in Settings.",
  "check-model-running": "Check the network and the model's address, and that the model is running.",
  "trust-certificate": "Ask your IT team to install that authority on this computer.",
  "check-proxy": "Check the network, and this computer's proxy settings.",
  "sign-in-to-proxy": "Ask your IT team to let this app through the proxy.",
  "set-model-window": "Start a new conversation, or enter the model's real context window in Settings.",
  "widen-model-window":
    "Raise the context length to 32,000 or more in the model server's own settings, and enter the same in Settings here.",
  "send-less": "Send less at once, or save the text as a file in the folder and ask about that.",
  "ask-model-administrator": "Start a new conversation if this one is long; otherwise tell your administrator.",
};

/** An error with no remedy, such as one that an earlier version stored, has its next step in its message. */
export function plainWords({ message, remedy }: Omit<Problem, "code">): string {
  return remedy ? `${remedy.cause} ${NEXT_STEPS[remedy.kind]}` : message;
}

export const isOffline = (problem: Problem | undefined): boolean =>
  ["server_unreachable", "server_unavailable"].includes(problem?.code ?? "") &&
  problem?.remedy?.kind !== "mend-key-store";

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** To the nearest of its largest unit: `14 days`, `3 hours`. */
export function roughly(seconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size * 0.98) ?? ["second", 1];
  return counted(Math.max(1, Math.round(seconds / size)), unit);
}

export function timeLeft({ held, expiresAt }: { held: boolean; expiresAt: number | null }): string {
  if (held) return "On legal hold";
  return expiresAt === null ? "Missing from the server" : `${roughly((expiresAt - Date.now()) / 1000)} left`;
}

const DATE_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Another device's clock may say anything. */
export const dateTime = (time: number): string =>
  Number.isNaN(new Date(time).getTime()) ? "" : DATE_TIME.format(time);

export const baseName = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** The page takes only types from the protocol: its schemas try `eval` as they load, which the page forbids. */
const IN_LIBRARY: `${typeof LIBRARY}/` = "library:/";

export const isLibraryPath = (path: string): boolean => path.startsWith(IN_LIBRARY);

export const SERVER_IS_SILENT = "The server has not answered yet. Still trying…";

const WARNING_MS = 2 * 86_400_000;

/** In its last two days or, if it is kept only briefly, the last quarter of its time. */
export function goesSoon({ held, expiresAt }: { held: boolean; expiresAt: number | null }, keptMs: number): boolean {
  return !held && expiresAt !== null && expiresAt - Date.now() < Math.min(WARNING_MS, keptMs / 4);
}
