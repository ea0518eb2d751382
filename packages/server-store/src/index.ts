export { activeKeys, announceCutOff, type Caller, noSuchAccount } from "./access/caller.ts";
export { createInvitation } from "./access/invitations.ts";
export { claimSignOnPoll, closeSignOn, openSignOn, slowSignOn } from "./access/sign-ons.ts";
export { authenticator, issueChallenge, issueToken } from "./access/tokens.ts";
export { addUsage } from "./access/usage.ts";
export { appendLog, createAccount } from "./accounts/append-log.ts";
export { type AccountListing, listAccounts } from "./accounts/list-accounts.ts";
export { closePairing, openPairing, readPairingMessage, writePairingMessage } from "./accounts/pairings.ts";
export { readAccount } from "./accounts/read-account.ts";
export { finishRotation } from "./accounts/rotation.ts";
export { noSuchDevice, setAccountDisabled, setDeviceSuspended, suspendOwnDevice } from "./accounts/suspension.ts";
export { appendEvent } from "./conversations/append-event.ts";
export type { ConversationRef } from "./conversations/find-conversation.ts";
export { releaseLease, takeLease } from "./conversations/lease.ts";
export { readDeviceActivity, readEvents, readSignedParts, readStoredRow } from "./conversations/read-events.ts";
export { resealEvents } from "./conversations/reseal.ts";
export {
  listConversations,
  listUnpurged,
  markWatched,
  readConversation,
  readHeads,
} from "./conversations/summaries.ts";
export { type Connection, type Database, databaseFailure, isWritable } from "./database/database.ts";
export { connectOnly, openDatabase } from "./database/open-database.ts";
export { quickStart } from "./database/quick-start.ts";
export * from "./erasure/index.ts";
export { claimNotices, type Notice, settleNotices } from "./notices.ts";
export * from "./retention/index.ts";
export { readStatistics } from "./statistics.ts";
