import { DocumentError } from "../../errors.ts";

/** Why one edit cannot be made. `editDocx` adds the file's name. It quotes nothing of the document. */
export function refusal(reason: string): DocumentError {
  return new DocumentError("edit_refused", reason);
}
