// What each column may hold. The list belongs to the auditor's program, not to the server, and a column joins it only
// with a sentence that says why it cannot hold a document's text.
import type { Table } from "../bundle/format.ts";

type Column = readonly [type: string, mayHold: string, isSealed?: true];

const bytes = (mayHold: string): Column => ["bytea", mayHold];
/** Ciphertext or a locked key, which must not outlive its row anywhere in the database. */
const sealed = (mayHold: string): Column => ["bytea", mayHold, true];
const integer = (mayHold: string): Column => ["integer", mayHold];
const bigint = (mayHold: string): Column => ["bigint", mayHold];
const text = (mayHold: string): Column => ["text", mayHold];
const flag = (question: string): Column => ["boolean", `Yes or no: ${question}`];
const time = (when: string): Column => ["timestamp with time zone", `The time ${when}`];

const account_id = bytes("An account's id, which is a hash");
const conversation_id = bytes("A Conversation's id, which is random");
const device_id = bytes("A device's id, which is a hash");
const key_id = bytes("The id of a device or a recovery key");
const generation = integer("The number of an account's key");
const epoch = integer("The number of an erasure key, or 0 for none");
const history_version = integer("How often the history has been summarised");
const expires_at = time("at which it lapses");
const singleton: Column = ["boolean", "Always true: the table has one row"];
const email = text("An email address, from an administrator or from single sign-on");

const KNOWN: Record<string, readonly [purpose: string, columns: Record<string, Column>]> = {
  "public.junior_conversation_events": [
    "Every message, reply and tool result, sealed",
    {
      conversation_id,
      seq: integer("The event's place in its Conversation"),
      history_version,
      schema_version: ["smallint", "The version of the format"],
      idempotency_key: bytes("A random number that prevents duplicates"),
      type: text("One word from a fixed list, such as user_message"),
      payload: ["jsonb", "The stub: words from fixed lists, rounded numbers and hashes"],
      created_at: time("at which it was stored"),
      author_device_id: device_id,
      header: bytes("The ids, numbers, type and stub again, as the device signed them"),
      commitment: bytes("A hash of the content with a secret random salt, so that no guess can be tested"),
      event_hash: bytes("A hash of the header and the commitment"),
      signature: bytes("The device's signature"),
      key_generation: generation,
      ciphertext: sealed("The content, encrypted on the device. The server has no key to it"),
    },
  ],
  "public.junior_conversations": [
    "One row for each Conversation, with no title",
    {
      id: conversation_id,
      account_id,
      head_seq: integer("The place of the newest event"),
      head_hash: bytes("The hash of the newest event"),
      history_version,
      settings_seq: integer("The place of the newest settings event"),
      last_turn_event: text("One word from the fixed list of event types"),
      retention_seconds: integer("How long it is kept"),
      last_activity_at: time("of the newest event"),
      created_at: time("at which it began"),
      lease_fence: integer("A counter that lets one device answer at a time"),
      lease_device_id: device_id,
      lease_expires_at: time("at which that device's turn lapses"),
      watched_until: time("until which a device is waiting for news"),
      began_bare: flag("it began while erasure was off"),
    },
  ],
  "junior_keys.conversation_keys": [
    "Each Conversation's key, locked",
    {
      conversation_id,
      generation,
      sealed: sealed("A key, encrypted under the account's key and, with erasure on, again under an erasure key"),
      epoch,
      key_hash: bytes("A hash of the encrypted key, to compare it by"),
    },
  ],
  "junior_keys.wraps": [
    "Each account's key, locked to its devices",
    {
      key_id,
      wrap: sealed("A key that only that device or recovery key can unlock"),
    },
  ],
  "junior_keys.older_keys": [
    "Earlier account keys, until a rotation ends",
    {
      account_id,
      generation,
      sealed: sealed("A key, encrypted under the account's newest key"),
    },
  ],
  "junior_keys.device_names": [
    "The names of devices, sealed",
    {
      device_id,
      sealed: sealed("A name, encrypted under the account's key"),
    },
  ],
  "junior_keys.pairing_messages": [
    "Messages between two devices that are pairing",
    {
      pairing_id: bytes("A hash of the pairing code"),
      slot: integer("The message's place"),
      sealed: sealed("A message, encrypted under a code that the server never sees"),
    },
  ],
  "public.junior_accounts": [
    "One row for each user",
    {
      id: account_id,
      email,
      log_head: bytes("The hash of the newest entry in the list of devices"),
      log_length: integer("The length of that list"),
      generation,
      rotating: flag("a rotation is under way"),
      bare_generation: integer("The number of the account's key when erasure was turned on"),
      disabled_at: time("at which it was disabled"),
      created_at: time("at which it was made"),
    },
  ],
  "public.junior_devices": [
    "Devices and recovery keys",
    {
      id: key_id,
      account_id,
      role: text("The word device or recovery"),
      signing_key: bytes("A public key"),
      added_at: time("at which it was added"),
      last_seen_at: time("at which it last signed in"),
      suspended_at: time("at which it was suspended"),
      revoked_at: time("at which it was revoked"),
    },
  ],
  "public.junior_device_log": [
    "Each account's signed list of devices",
    {
      account_id,
      position: integer("The entry's place"),
      body: text("Public keys, hashes, ids and a time, in a fixed form"),
      signature: bytes("A signature"),
      countersignatures: bytes("Up to two more signatures"),
    },
  ],
  "public.junior_audit_log": [
    "The audit log",
    {
      position: bigint("The record's place"),
      record: text("Ids, times and settings in a fixed form, with the name and matter that an administrator typed"),
      subtrees: bytes("Hashes that prove the record's place"),
    },
  ],
  "public.junior_audit_head": [
    "The end of the audit log",
    {
      singleton,
      size: bigint("The number of records"),
      frontier: bytes("Hashes that sum up the log"),
      high_water_at: time("that the clock is known to have reached"),
      vacuum_owed: flag("deleted rows are yet to be vacuumed"),
      deletions_end: bigint("The number of records up to the newest deletion"),
      shares_clock: flag("this is the embedded database"),
      leap_logged: flag("a leap of the clock is in doubt"),
    },
  ],
  "public.junior_erasure": [
    "The state of erasure",
    {
      singleton,
      epoch,
      position: bigint("The place in the audit log at which that key became current"),
      allocating: flag("the next key is being made"),
      store_id: bytes("The key store's id"),
      database_id: bytes("A hash of this database's number"),
      roll_seconds: integer("The time between rolls"),
      window_seconds: integer("The restore window"),
      running_ms: bigint("The running time that windows are counted in"),
      rolled_at_ms: bigint("The running time of the last roll"),
      ticked_at: time("at which running time was last counted"),
    },
  ],
  "public.junior_erasure_keys": [
    "The erasure keys in use, which are kept elsewhere",
    { epoch, handle: text("A hash of the key, or the key encrypted by the key store") },
  ],
  "public.junior_erasure_rolls": [
    "Each replacement of an erasure key",
    {
      epoch,
      position: bigint("The roll's place in the audit log"),
      retired_at_ms: bigint("The running time at which the restore window began"),
      erased_position: bigint("The erasure's place in the audit log"),
    },
  ],
  "public.junior_audit_key": ["The audit key's public half", { singleton, public_key: bytes("A public key") }],
  "public.junior_policy": [
    "The policy in force",
    {
      singleton,
      retention_seconds: integer("The longest retention"),
      position: bigint("The policy's place in the audit log"),
    },
  ],
  "public.junior_holds": [
    "The Holds in force",
    {
      id: bytes("A Hold's id, which is random"),
      account_id,
      conversation_id,
      placed_by: text("A name that an administrator typed"),
      matter: text("A matter reference that an administrator typed"),
      placed_at: time("at which it was placed"),
    },
  ],
  "public.junior_tombstones": [
    "The ids of deleted Conversations",
    {
      conversation_id,
      account_id,
      position: bigint("The Receipt's place in the audit log"),
      erasure_reach: text("One of three fixed words, for how far erasure reaches"),
    },
  ],
  "public.junior_invitations": [
    "Unused invitations",
    {
      code_hash: bytes("A hash of the invitation's code"),
      email,
      from_sign_on: flag("it came from single sign-on"),
      expires_at,
    },
  ],
  "public.junior_sign_ons": [
    "Sign-ins that wait for their user",
    {
      handle_hash: bytes("A hash of a random handle"),
      sealed_device_code: sealed("The identity provider's code, encrypted under that handle"),
      interval_seconds: integer("How often to ask the identity provider"),
      next_poll_at: time("at which to ask next"),
      expires_at,
    },
  ],
  "public.junior_pairings": [
    "Pairings under way",
    { id: bytes("A hash of the pairing code"), account_id, device_id, expires_at },
  ],
  "public.junior_challenges": [
    "Sign-in challenges",
    { challenge_hash: bytes("A hash of a random number"), key_id, expires_at },
  ],
  "public.junior_tokens": ["Signed-in devices", { token_hash: bytes("A hash of a random token"), key_id, expires_at }],
  "public.junior_usage": [
    "Counters for rate limits",
    {
      bucket: bytes("A hash of the limit's name and of whom it counts"),
      used: bigint("A count"),
      expires_at,
    },
  ],
  "public.junior_notices": [
    "Which notices the webhook has had",
    {
      key: bytes("A hash of the notice's kind and of the ids that it concerns"),
      due_at: time("at which to try sending it"),
      expires_at,
    },
  ],
  "public.junior_migrations": [
    "The versions of this layout",
    {
      position: integer("The version's number"),
      hash: bytes("A hash of its definition"),
    },
  ],
};

/** `purpose` and `mayHold` are missing for what is not on the list. A column of another type is not on it. */
export interface DescribedTable {
  name: string;
  purpose?: string;
  columns: {
    name: string;
    type: string;
    mayHold?: string;
    /** Whether it holds sealed data that ANALYZE copies. */
    isCopied: boolean;
  }[];
}

/** The database's tables beside what each may hold: unknown ones first, then from the most telling to the least. */
export function describeTables(tables: Table[]): DescribedTable[] {
  const order = Object.keys(KNOWN);
  return tables
    .toSorted((a, b) => order.indexOf(a.name) - order.indexOf(b.name))
    .map(({ name, columns }) => {
      const [purpose, known = {}] = (order.includes(name) && KNOWN[name]) || [];
      const described = columns.map((column) => {
        const listed = Object.hasOwn(known, column.name) ? known[column.name] : undefined;
        const mayHold = listed?.[0] === column.type ? listed[1] : undefined;
        return { name: column.name, type: column.type, mayHold, isCopied: Boolean(listed?.[2] && column.sampled) };
      });
      return { name, purpose, columns: described };
    });
}
