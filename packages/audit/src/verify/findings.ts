/** Each kind of finding, with its heading in the report. Scripts depend on these names. */
export const FINDING_TITLES = {
  bad_signature: "Bad signature",
  bad_proof: "The log does not match its proof",
  file_altered: "A file of the bundle was altered",
  log_rewritten: "The log was rewritten",
  record_outside_schema: "A log record outside its schema",
  overdue: "Kept too long",
  purged_early: "Deleted too early",
  purged_while_held: "Deleted while on hold",
  events_missing: "Gone with no Receipt",
  not_deleted: "Still stored despite its Receipt",
  log_mismatch: "Not logged exactly once",
  stub_outside_schema: "A stub outside its schema",
  event_altered: "An event was altered",
  unknown_table: "Unknown table",
  unknown_column: "Unknown column",
  sampled_column: "Sealed data is copied into statistics",
  erasure_overdue: "Not erased in time",
  erasure_unsound: "An erasure claims too much",
} as const;

export type FindingKind = keyof typeof FINDING_TITLES;

export interface Finding {
  kind: FindingKind;
  /** A whole sentence, which also names the Conversation. */
  message: string;
  /** Null when the finding is about no one Conversation. */
  conversationId: string | null;
}

export function finding(kind: FindingKind, message: string): Finding {
  return { kind, message, conversationId: null };
}

/** `predicate` completes the sentence "Conversation ID …". */
export function findingAbout(conversationId: string, kind: FindingKind, predicate: string): Finding {
  return { kind, message: `Conversation ${conversationId} ${predicate}`, conversationId };
}
