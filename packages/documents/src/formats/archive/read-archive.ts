import type { Zip } from "../../containers/zip.ts";
import type { Document } from "../../model/document.ts";
import type { ReadContext } from "../reader.ts";

/** Folders, and what macOS and Windows add to every folder. */
const NOT_A_FILE = /[/\\]$|(?:^|[/\\])(?:__MACOSX[/\\]|(?:\.DS_Store|Thumbs\.db|desktop\.ini)$)/;

/** A zip archive reads as the list of its files. */
export function readArchive(zip: Zip, context: ReadContext): Document {
  const body = zip.entries
    .filter(({ name }) => !NOT_A_FILE.test(name))
    .map((entry) => context.attach(entry.name, () => zip.unpack(entry), entry.size));
  return { format: "zip", body, margins: [], threads: [] };
}
