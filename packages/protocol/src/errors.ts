import type { ModelErrorCode } from "./model.ts";
import { errorWords, type Remedy, type RemedyKind } from "./remedy.ts";
import { SERVER_ERRORS, type ServerErrorCode } from "./server-errors.ts";
import type { ToolErrorCode } from "./tools.ts";

type DeviceErrorCode =
  | "not_set_up"
  | "already_set_up"
  | "vault_locked"
  | "vault_damaged"
  | "disk_full"
  | "server_unreachable"
  | "insecure_server"
  | "history_tampered"
  | "history_rolled_back"
  | "upgrade_needed"
  | "event_too_large"
  | "code_mistyped"
  | "pairing_failed"
  | "recovery_failed"
  | "recovery_key_unseen"
  | "recovery_key_already_shown"
  | "policy_forbids"
  | "no_folder"
  | "approval_not_found"
  | "awaiting_approval"
  | "awaiting_device"
  | "step_limit";

type OperatorErrorCode =
  | "invalid_policy"
  | "database_unavailable"
  | "schema_too_new"
  | "audit_key_mismatch"
  | "clock_skewed"
  | "erasure_stopped"
  | "account_not_found"
  | "hold_not_found"
  | "bundle_unreadable";

export type ErrorCode =
  | DeviceErrorCode
  | OperatorErrorCode
  | ServerErrorCode
  | ModelErrorCode
  | "model_truncated"
  | "check_failed"
  | ToolErrorCode
  | "invalid_setting"
  | "cancelled"
  | "internal";

/** A failure as it may be shown, printed, stored or returned. */
export interface Problem {
  code: string;
  /** The cause and the next step, as the command line words it. */
  message: string;
  /** Present when the next step differs between front ends, each of which words it for itself. */
  remedy?: Remedy;
}

/**
 * A failure that a user can act on. Where the next step is the same in every front end, it ends `cause`.
 *
 * @example new JuniorError("no_folder", "This Conversation has no folder.", "choose-folder")
 */
export class JuniorError extends Error {
  override name = "JuniorError";
  readonly code: ErrorCode;
  readonly remedy: Remedy | undefined;

  constructor(code: ErrorCode, cause: string, kind?: RemedyKind) {
    const { message, remedy } = errorWords(cause, kind);
    super(message);
    this.code = code;
    this.remedy = remedy;
  }

  /** The error for a failure that arrived as data. */
  static from({ code, message, remedy }: Problem & { code: ErrorCode }): JuniorError {
    return Object.assign(new JuniorError(code, message), { remedy });
  }
}

/** One of the server's refusals, in its fixed words. */
export function serverError(code: ServerErrorCode): JuniorError {
  const [, cause, kind] = SERVER_ERRORS[code];
  return new JuniorError(code, cause, kind);
}

/** Whether `error` is ours and has one of these codes. */
export function hasCode(error: unknown, ...codes: ErrorCode[]): boolean {
  return error instanceof JuniorError && codes.includes(error.code);
}
