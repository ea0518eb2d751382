import {
  isServerErrorCode,
  JuniorError,
  SERVER_ERRORS,
  type ServerErrorCode,
  serverError,
} from "@junior-sealed/protocol";
import { databaseFailure, ErasureStopped } from "@junior-sealed/server-store";

export class RateLimited extends JuniorError {
  readonly retryAfterSeconds: number;

  constructor(seconds: number) {
    super("rate_limited", SERVER_ERRORS.rate_limited[1]);
    this.retryAfterSeconds = Math.max(1, Math.ceil(seconds));
  }
}

/** The only parts of an error that may be shown or logged. */
export interface Failure {
  code: ServerErrorCode;
  /** Our own code, a SQLSTATE, or the error's class. */
  cause?: string;
  /** Our own words for an operator. */
  advice?: string;
}

/** A foreign error's message and stack can quote input, so neither is ever read. */
export function describeFailure(error: unknown): Failure {
  if (error instanceof ErasureStopped)
    return { code: "server_unavailable", cause: error.problem, advice: error.message };
  if (error instanceof JuniorError) {
    const { code, message } = error;
    return isServerErrorCode(code) ? { code } : { code: "server_error", cause: code, advice: message };
  }
  return (
    databaseFailure(error) ?? {
      code: "server_error",
      cause: error instanceof Error ? error.constructor.name : "unknown",
    }
  );
}

export function refusalBody(code: ServerErrorCode): string {
  return JSON.stringify({ error: { code, message: serverError(code).message } });
}

export function refusal(code: ServerErrorCode, headers: Record<string, string> = {}): Response {
  const [status] = SERVER_ERRORS[code];
  return new Response(refusalBody(code), {
    status,
    headers: { "content-type": "application/json", ...headers },
  });
}

/** The error to show an operator. Our own errors pass unchanged, and any other is replaced by a fixed message. */
export function operatorError(error: unknown): JuniorError {
  if (error instanceof JuniorError) return error;
  const { code, cause } = describeFailure(error);
  const system = (error as NodeJS.ErrnoException | undefined)?.syscall && (error as NodeJS.ErrnoException).code;
  if (code === "server_storage_full" || system === "ENOSPC") {
    return new JuniorError("server_storage_full", SERVER_ERRORS.server_storage_full[1]);
  }
  if (system) {
    return new JuniorError(
      "invalid_setting",
      `The server could not use its files (${system}). Check that JUNIOR_SERVER_HOME, and any folder that you named, can be written.`,
    );
  }
  if (!databaseFailure(error))
    return new JuniorError("internal", `The server failed unexpectedly (${cause}). Try again.`);
  return new JuniorError(
    "database_unavailable",
    `The database could not be used (${cause}). Check DATABASE_URL, that PostgreSQL is running, and that its user may create tables and schemas.`,
  );
}
