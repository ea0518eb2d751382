// A next step that differs between front ends: a terminal names a command or a variable, and the app names a button.
// A step that is the same everywhere needs no remedy, and stays in the error's message.
import { z } from "zod";

/** Each step as the command line words it. The desktop's words are in its `plain-words.ts`. */
const COMMAND_LINE_STEPS = {
  "set-up": "Run `junior-sealed init`.",
  "use-another-home": "To set up another, point JUNIOR_HOME at an empty folder.",
  "check-home": "Check that JUNIOR_HOME is a folder that you can write to.",
  "avoid-home": "Choose a folder that holds only the documents to work on, away from JUNIOR_HOME.",
  "give-passphrase": "Set JUNIOR_PASSPHRASE or JUNIOR_PASSPHRASE_FILE, or run this in a terminal.",
  "use-https": "Use its https:// address, or pass --allow-http if you trust the whole network.",
  recover: "Otherwise, use your recovery key with `junior-sealed init --recover`. On a team, add `--server URL`.",
  "save-recovery-key": "Save your recovery key before adding a device: run `junior-sealed recovery-key`.",
  "replace-recovery-key": "If you still have it, `junior-sealed recovery-key --replace` makes a new one.",
  "accept-restore": "If your administrator restored a backup, run `junior-sealed restore accept`.",
  "read-about-restore": "If your administrator restored a backup, see `junior-sealed restore accept --help`.",
  "set-up-afresh":
    "If they restored a backup, set this device up afresh in an empty JUNIOR_HOME, and revoke every lost device again.",
  "restore-or-set-up":
    "If your administrator restored a backup, run `junior-sealed restore accept` on a device that is older than the backup. If they reset your account, move JUNIOR_HOME away and set up again.",
  "confirm-date": "If it is right, run `junior-sealed server clock confirm` where the server runs.",
  "mend-key-store":
    "Here the store is the file erasure.keys in the server's folder. Back it up and restore it together with the database beside it.",
  "list-devices": "List them with `junior-sealed devices`.",
  "list-conversations": "List yours with `junior-sealed conversations`.",
  "list-approvals": "List those that wait with `junior-sealed approvals`.",
  "list-rules": "List them with `junior-sealed approvals rules ID`.",
  "choose-folder": "Choose one with --folder or in the app.",
  "choose-own-copy": "Work there, or attach this device's own copy with --folder or in the app.",
  "choose-moved-folder": "Attach it again where it is now, with --folder or in the app.",
  "test-sandbox": "Run `junior-sealed status` to test it.",
  "choose-model":
    "Set JUNIOR_MODEL and the provider's key, such as JUNIOR_MODEL=anthropic/claude-sonnet-5-5 with ANTHROPIC_API_KEY. For a model on this computer, set JUNIOR_MODEL=openai-compatible/NAME and JUNIOR_MODEL_URL=http://localhost:11434/v1. On a team server, ask your administrator to set one there.",
  "choose-own-model": "Ask your administrator, or set JUNIOR_MODEL on this device.",
  "use-team-model": "Unset JUNIOR_MODEL, or remove the model in the app's settings, to use it.",
  "complete-model": "Set the provider's key, or JUNIOR_MODEL_URL for your own server.",
  "check-model-name": "Check JUNIOR_MODEL and JUNIOR_MODEL_URL; with Ollama, pull the model first.",
  "check-model-or-restart": "Check JUNIOR_MODEL, or start a new conversation.",
  "check-model-address": "Check JUNIOR_MODEL_URL and any proxy.",
  "use-final-address": "Set JUNIOR_MODEL_URL to the final address.",
  "check-model-running": "Check the network and JUNIOR_MODEL_URL, and that the model is running.",
  "trust-certificate": "Install that authority on this computer, or set NODE_EXTRA_CA_CERTS to its certificate file.",
  "check-proxy": "Check the network, HTTPS_PROXY and HTTP_PROXY.",
  "sign-in-to-proxy": "Give them in HTTPS_PROXY or HTTP_PROXY, as http://user:password@host:port.",
  "set-model-window": "Start a new conversation, or set JUNIOR_MODEL_CONTEXT to the model's real context window.",
  "widen-model-window":
    "Give the model 32,000 tokens or more (OLLAMA_CONTEXT_LENGTH for Ollama, -c for llama-server), and set JUNIOR_MODEL_CONTEXT to the same.",
  "send-less": "Send less at once, or save the text as a file in the folder and ask about that.",
  "ask-model-administrator": "Start a new conversation if this one is long; otherwise tell whoever runs your server.",
} as const;

export type RemedyKind = keyof typeof COMMAND_LINE_STEPS;

/** A remedy that a later version added reads as none, so its error is shown by its message. */
export const remedySchema = z
  .object({
    kind: z.enum(Object.keys(COMMAND_LINE_STEPS) as RemedyKind[]),
    /** What went wrong, with no next step. A front end puts its own words for `kind` after it. */
    cause: z.string(),
  })
  .optional()
  .catch(undefined);
export type Remedy = NonNullable<z.infer<typeof remedySchema>>;

/** An error's words. `message` holds the next step too, since scripts, logs and released devices read nothing else. */
export function errorWords(cause: string, kind?: RemedyKind): { message: string; remedy?: Remedy } {
  return kind ? { message: `${cause} ${COMMAND_LINE_STEPS[kind]}`, remedy: { kind, cause } } : { message: cause };
}
