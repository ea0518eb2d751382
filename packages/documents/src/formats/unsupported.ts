import type { DocumentError } from "../errors.ts";
import { unsupported } from "../errors.ts";

const AS_PDF = "Save it as PDF and try again.";
const AS_XLSX = "Save it as .xlsx and try again.";
const AS_DOCX = "Save it as .docx and try again.";
const UNPACK = "Unpack it into the folder and try again.";

type Known = [sign: RegExp, what: string, remedy: string];

/** Told by their first bytes, read as Latin-1. */
const BY_SIGNATURE: Known[] = [
  [
    /^(?:GIF8[79]a|BM.{4}\0{4}|RIFF.{4}WEBP|.{4}ftyp(?:hei|mif|avif))/s,
    "a picture of a rarer kind",
    "Save it as PNG, JPEG or PDF, and its text will be read by OCR.",
  ],
  [/^(?:.\x8b|7z\xbc\xaf|Rar!|BZh\d1AY|\xfd7zXZ|\(\xb5\/\xfd|.{257}ustar)/s, "an archive", UNPACK],
  [/^(?:ID3|RIFF|OggS|fLaC|.{4}ftyp|.E\xdf\xa3)/s, "a sound or video recording", "Add a transcript to the folder."],
  [/^(?:MZ|\x7fELF|\xcf\xfa\xed\xfe)/, "a program", "Choose a document instead."],
  [/^\xffWPC/, "a WordPerfect document", AS_DOCX],
  [/^\xdb\xa5/, "a Word 2 document", AS_DOCX],
  [/^!BDN/, "an Outlook mailbox", "Save the messages as .msg or .eml files and try again."],
  [/^SQLite format/, "a database", "Export its tables as CSV and try again."],
  [/^(?:\xff\xfe\0\0|\0\0\xfe\xff)/, "text in UTF-32", "Save it as UTF-8 and try again."],
  [/^(?:L\0\0\0.{4}\0|book\0\0\0\0mark)/s, "a shortcut", "Copy the file that it points to into the folder."],
];

/** Told by the names of their parts, one a line, and by an OpenDocument file's media type. */
const BY_PART: Known[] = [
  [/^POWERPOINT DOCUMENT$|opendocument\.presentation/m, "a presentation", "Save it as .pptx or PDF and try again."],
  [/^xl\/workbook\.bin$/m, "an Excel binary workbook", AS_XLSX],
  [/opendocument\.spreadsheet/, "an OpenDocument spreadsheet", AS_XLSX],
  [/^Index\/.*\.iwa$|^Index\.zip$/m, "a Pages, Numbers or Keynote file", "Export it as PDF, .docx or .xlsx."],
  [/^visio\/document\.xml$|^VISIODOCUMENT$|opendocument\.graphics/m, "a drawing", AS_PDF],
  [/\.fdseq$|epub\+zip/m, "an XPS or EPUB publication", AS_PDF],
];

/** The refusal for a file that is neither text nor a container that we open. */
export function unknownBinary(name: string, head: string): DocumentError {
  return refusalFor(name, BY_SIGNATURE, head) ?? unsupported(name, "a binary file of an unknown kind", AS_PDF);
}

/** Undefined for a zip that is no program's own format, and so is an archive of files. */
export function unknownZip(name: string, parts: string[]): DocumentError | undefined {
  return refusalFor(name, BY_PART, parts.join("\n"));
}

export function unknownCompoundFile(name: string, parts: string[]): DocumentError {
  return refusalFor(name, BY_PART, parts.join("\n")) ?? unsupported(name, "an Office file of an unknown kind", AS_PDF);
}

function refusalFor(name: string, known: Known[], evidence: string): DocumentError | undefined {
  const match = known.find(([sign]) => sign.test(evidence));
  return match && unsupported(name, match[1], match[2]);
}
