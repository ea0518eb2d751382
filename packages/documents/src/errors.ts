export type DocumentErrorCode =
  | "password_protected"
  | "file_damaged"
  | "file_empty"
  | "file_too_large"
  | "file_not_downloaded"
  | "file_bomb"
  | "unsupported_format"
  | "edit_not_found"
  | "edit_ambiguous"
  | "edit_refused";

/** A document that cannot be read or changed. The message names the file, the cause and the next step. */
export class DocumentError extends Error {
  override name = "DocumentError";
  readonly code: DocumentErrorCode;

  constructor(code: DocumentErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** The error for a file whose structure is broken. `cause` must hold none of its content. */
export function damaged(name: string, cause: string): DocumentError {
  return new DocumentError(
    "file_damaged",
    `${name} is damaged: ${cause}. Open and save it again in the program that made it, or ask for a new copy.`,
  );
}

/** `program` is where the user would take the protection off. */
export function passwordProtected(name: string, program: string): DocumentError {
  return new DocumentError(
    "password_protected",
    `${name} is password-protected. Save an unprotected copy in ${program} and try again.`,
  );
}

/** `what` completes "NAME is …", and `remedy` is a sentence. */
export function unsupported(name: string, what: string, remedy: string): DocumentError {
  return new DocumentError("unsupported_format", `${name} is ${what}, which cannot be read. ${remedy}`);
}

/** For a small file that asks for a vast amount of text or work. */
export function bomb(name: string): DocumentError {
  return new DocumentError(
    "file_bomb",
    `${name} expands to far more than any real document, so it was not read. Ask its sender for a fresh copy.`,
  );
}

export function nestedTooDeeply(name: string): DocumentError {
  return new DocumentError(
    "file_bomb",
    `${name} is packed inside too many other files, so what it holds was not read. Unpack it into the folder and try again.`,
  );
}

export function empty(name: string): DocumentError {
  return new DocumentError("file_empty", `${name} is empty. If it should hold text, get a fresh copy.`);
}

export function tooLarge(name: string, limit: number): DocumentError {
  return new DocumentError(
    "file_too_large",
    `${name} is larger than the limit of ${limit / 2 ** 20} MiB. Split it into smaller files and try again.`,
  );
}

export function notDownloaded(name: string): DocumentError {
  return new DocumentError(
    "file_not_downloaded",
    `${name} is a cloud placeholder: its content is not downloaded. Download it to this device and try again.`,
  );
}

/** The error for a change that cannot be made. `reason` must hold none of the document's content. */
export function refusal(reason: string): DocumentError {
  return new DocumentError("edit_refused", reason);
}
