export { randomId } from "@junior-sealed/crypto-envelope/seal";
export { Account, type AccountOptions, type AccountView, notSetUp, sendToRelay } from "./account/account.ts";
export { checkServerUrl, type EmbeddedServer } from "./account/transport.ts";
export {
  type ConversationList,
  type ListedConversation,
  listConversations,
  peekNewest,
  storedRow,
} from "./conversations/conversation-list.ts";
export { dropExpired } from "./conversations/expiries.ts";
export type { KeptReceipt } from "./conversations/gone.ts";
export type { TurnLease } from "./conversations/lease.ts";
export { collectReceipts, deleteConversation, listReceipts } from "./conversations/receipts.ts";
export { confirmClock, retentionState } from "./conversations/retention.ts";
export { type Codec, SealedConversation } from "./conversations/sealed-conversation.ts";
export { type Device, type DeviceReport, listDevices, reportOnDevice } from "./devices/device-list.ts";
export {
  type EnrolOptions,
  enrolByRecovery,
  enrolNewAccount,
  type SignOnOptions,
  signOn,
  takeRecoveryKey,
} from "./devices/enrol.ts";
export { enrolByPairing, pairDevice } from "./devices/pairing.ts";
export { acceptRestore, type RestoreResult } from "./devices/restore.ts";
export {
  finishRotation,
  type RotationOptions,
  type RotationResult,
  replaceRecoveryKey,
  revokeDevice,
  rotateForErasure,
  rotateKeys,
} from "./devices/rotation.ts";
export { serial } from "./serial.ts";
export { openSealedStore, type VaultStore } from "./vault/sealed-store.ts";
export { checkNewPassphrase, passphraseProblem, type UnlockOptions } from "./vault/unlock.ts";
export { inspectVault, setVaultAside, Vault, wipedError } from "./vault/vault.ts";
