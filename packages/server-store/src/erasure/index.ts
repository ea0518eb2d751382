// Deletion that reaches backups: the erasure keys, their stores, and the rolls that replace them.
export { type CopyCheck, checkCopy } from "./check-copy.ts";
export { Erasure, type ErasureOutcome, type ErasureSettings } from "./erasure.ts";
export { fileStore } from "./file-store.ts";
export { ErasureStopped, type KeyStore } from "./key-store.ts";
export { Keyring } from "./keyring.ts";
export { transitStore } from "./transit-store.ts";
