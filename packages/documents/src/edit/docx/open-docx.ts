// What every change to a Word file starts with: opening it, and refusing what its author or Word would not allow.
import { openZip } from "../../containers/zip.ts";
import { DocumentError, passwordProtected, refusal } from "../../errors.ts";
import { loadDocx, type WordDocument } from "../../formats/docx/load-docx.ts";
import { isOn } from "../../formats/docx/properties.ts";
import { WordPackage } from "../../formats/docx/word-package.ts";

export interface EditOptions {
  /** The file's name, for messages. */
  name: string;
  author: string;
  date: Date;
}

/** An encrypted Word file is wrapped in a compound file, which starts so. */
const COMPOUND_FILE = "d0cf11e0";
/** What XML cannot hold, and the character that stands for a note's reference in our text. */
const UNWRITABLE = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffb\ufffd\u{10000}-\u{10ffff}]/u;
/** What each kind of protection still allows. `answers` is anything that leaves no tracked change behind. */
const ALLOWED: Record<string, string[]> = {
  readOnly: [],
  forms: [],
  comments: ["comments"],
  trackedChanges: ["comments", "edits"],
};

export function openDocx(bytes: Uint8Array, name: string): WordDocument {
  if (Buffer.from(bytes.subarray(0, 4)).toString("hex") === COMPOUND_FILE) throw passwordProtected(name, "Word");
  return loadDocx(new WordPackage(openZip(bytes, name), name));
}

/** Puts `opening` before the message of a change that cannot be made. */
export function withErrorPrefix<Result>(opening: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof DocumentError) || !error.code.startsWith("edit_")) throw error;
    throw new DocumentError(error.code, `${opening} ${error.message}`);
  }
}

export function checkWritable(text: string): void {
  if (UNWRITABLE.test(text)) {
    throw refusal("Its text holds a control character, which Word cannot store. Remove it and try again.");
  }
}

export function checkProtection({ wordPackage }: WordDocument, wanted: "comments" | "edits" | "answers"): void {
  if (wordPackage.zip.entries.some(({ name }) => name.startsWith("_xmlsignatures/"))) {
    throw refusal("It is digitally signed, and any change would void the signature. Work on an unsigned copy.");
  }
  const protection = wordPackage.related("settings")?.root.child("w:documentProtection");
  const kind = isOn(protection?.attribute("w:enforcement")) ? protection?.attribute("w:edit") : undefined;
  if (kind && Object.hasOwn(ALLOWED, kind) && !ALLOWED[kind]?.includes(wanted)) {
    throw refusal(
      "Its author has restricted editing. Stop the protection in Word (Review, Restrict Editing) and try again.",
    );
  }
}
