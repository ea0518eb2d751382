// Every refusal that a server can give. The words are fixed, so no input is ever echoed, and a device shows its own
// copy of them, so a server cannot put words on the user's screen.
import type { RemedyKind } from "./remedy.ts";

type Refusal = readonly [status: number, cause: string, remedy?: RemedyKind];

const REFUSALS = {
  invalid_request: [400, "The server could not understand the request. Check that both sides are up to date."],
  route_not_found: [404, "The server has no such route. Check its address, and that both sides are up to date."],
  request_too_large: [413, "The request is larger than the server accepts. Send less at once."],
  request_too_slow: [
    408,
    "The request took too long to arrive. Nothing was written; check the connection and try again.",
  ],
  rate_limited: [429, "This account has reached the server's limit for now. Wait a little and try again."],
  server_unavailable: [503, "The server cannot reach its database or key store, or is restarting. Try again shortly."],
  server_storage_full: [507, "The server's disk is full. Nothing was lost; ask your administrator to free space."],
  server_error: [500, "The server failed unexpectedly. Try again, and tell your administrator if it goes on."],
  unauthorized: [401, "The server did not accept this device's sign-in. Try again."],
  device_unknown: [403, "The server does not know this key. Check the server's address, or ask your administrator."],
  device_suspended: [403, "This device has been suspended. Use another device, or ask your administrator."],
  device_revoked: [403, "This device has been revoked. To use it again, pair it from one of your other devices."],
  device_not_found: [404, "This account has no such device.", "list-devices"],
  account_disabled: [403, "This account has been disabled. Ask your administrator."],
  account_exists: [409, "You already have an account here. Pair this device, or use your recovery key."],
  invite_invalid: [403, "The invitation is wrong, used or expired. Ask your administrator for a new one."],
  sign_on_unavailable: [404, "This server has no single sign-on. Ask your administrator for an invitation."],
  sign_on_refused: [403, "The sign-in was declined, timed out, or is not from an allowed domain. Try again."],
  pairing_not_found: [404, "The pairing code is used or expired. Show a new one on your other device."],
  conversation_not_found: [404, "There is no such Conversation.", "list-conversations"],
  conversation_expired: [410, "This Conversation has expired or was deleted. Start a new one."],
  on_hold: [409, "This is under a legal hold, so nothing can be deleted. Ask your administrator."],
  head_moved: [409, "The Conversation changed meanwhile. Try again."],
  log_stale: [409, "The account's devices changed meanwhile. Try again."],
  key_exists: [409, "Another device has just made this Conversation's key. Try again."],
  key_missing: [409, "A key that this needs is missing from the server. Ask your administrator about its backups."],
  idempotency_conflict: [409, "The server holds another event under the same key. Nothing was written."],
  conversation_busy: [409, "Another window or device is answering in this Conversation. Wait for it to finish."],
  lease_lost: [409, "Another window or device took over this Conversation. Resume it to carry on."],
  model_not_configured: [404, "The server has no model.", "choose-own-model"],
} as const satisfies Record<string, Refusal>;

export type ServerErrorCode = keyof typeof REFUSALS;
export const SERVER_ERRORS: Record<ServerErrorCode, Refusal> = REFUSALS;

export function isServerErrorCode(code: unknown): code is ServerErrorCode {
  return typeof code === "string" && Object.hasOwn(SERVER_ERRORS, code);
}
