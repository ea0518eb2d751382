// The files inside emails, zips and PDFs, as entries like those of a folder.
import { MAX_PATH_DEPTH, type PrintedDocument } from "@junior-sealed/documents";
import { JuniorError } from "@junior-sealed/protocol";
import { type Entry, walk } from "../folder/list-entries.ts";
import { type DocumentPath, resolveDocument, rootFor } from "../folder/resolve-path.ts";
import type { ToolContext } from "../tool.ts";
import type { CallOptions } from "../toolbox-api.ts";
import { noInnerFile } from "./document-bytes.ts";

const MIB = 2 ** 20;
/** The names under which files are worth opening only to see what they hold. */
const CONTAINER_NAME = /\.(?:zip|eml|msg)$|(?:^|\/)winmail\.dat$/i;

/** A file with the list of those inside it. */
export type Holder = DocumentPath & Pick<PrintedDocument, "files">;

/** Hands out the files inside files during one search. All that one file on the disk holds, at any depth, shares a limit. */
export class InnerFiles {
  readonly #spent = new Map<string, { files: number; bytes: number }>();

  /**
   * An entry for each file inside each holder, or one that says why none of them is read. The holders are counted
   * first, so that archives which multiply one another are refused before any of the next level is unpacked.
   */
  of(holders: Holder[]): Entry[] {
    for (const { real, files = [] } of holders) {
      const { files: count = 0, bytes = 0 } = this.#spent.get(real) ?? {};
      this.#spent.set(real, {
        files: count + files.length,
        bytes: files.reduce((sum, { size = 0 }) => sum + size, bytes),
      });
    }
    return holders.flatMap(({ path, real, stats, inner, depth = 0, files = [] }): Entry[] => {
      const spent = this.#spent.get(real) ?? { files: 0, bytes: 0 };
      // A real archive spends at least a hundred bytes on each file, and packs nothing 250 to 1.
      const isTooMuch =
        spent.files > Math.min(10_000, Math.max(200, stats.size / 100)) ||
        spent.bytes > Math.min(2048 * MIB, Math.max(64 * MIB, 250 * stats.size));
      if (files.length > 0 && (isTooMuch || depth >= MAX_PATH_DEPTH)) {
        const cause = isTooMuch ? "unpacks to too many or too large files" : "is packed inside too many other files";
        const message = `${path} ${cause}, so the files in it were not read. Unpack what you need into the folder.`;
        return [{ path, problem: new JuniorError("file_bomb", message), mayHoldFiles: true }];
      }
      return files.map(({ name, size }) => {
        return {
          path: `${path}/${name}`,
          real,
          stats,
          inner: inner ? `${inner}/${name}` : name,
          depth: depth + 1,
          size,
        };
      });
    });
  }
}

/** Every file at or under `path`, which may lead into a file: to one inside it, or to a folder of a zip. */
export async function walkDocuments(
  path: string,
  { reader, ...folders }: Pick<ToolContext, "root" | "library" | "reader">,
  call: CallOptions,
): Promise<{ start: DocumentPath; entries: Entry[] }> {
  const start = resolveDocument(folders, path);
  if (!start.inner) return { start, entries: await walk(rootFor(folders, path).root, start, call.signal) };
  const outer = start.path.slice(0, -start.inner.length - 1);
  const inside = new InnerFiles();
  for (let holder: Entry | undefined = { path: outer, real: start.real, stats: start.stats }; holder; ) {
    if ("problem" in holder) throw holder.problem;
    const all: Entry[] = inside.of([{ ...holder, files: (await reader.read(holder, call)).files }]);
    const entries = all.filter((entry) => `${entry.path}/`.startsWith(`${start.path}/`));
    if (entries.length > 0) return { start, entries };
    holder = all.find((entry) => start.path.startsWith(`${entry.path}/`));
  }
  throw noInnerFile(outer, start.inner);
}

/**
 * The entries, and what the zips and emails among them hold at any depth. One that cannot be opened is there a second
 * time, as an obstacle. A PDF is not opened for this, since that means reading all of it.
 */
export async function withInnerFiles(
  entries: Entry[],
  reader: ToolContext["reader"],
  call: CallOptions,
): Promise<Entry[]> {
  const inside = new InnerFiles();
  const all = [...entries];
  // The loop goes on into the entries that it adds.
  for (const entry of all) {
    if ("problem" in entry || !CONTAINER_NAME.test(entry.path)) continue;
    const reading = reader.recall(entry) ?? (await reader.load(entry, call));
    if ("document" in reading)
      for (const one of inside.of([{ ...entry, files: reading.document.files }])) all.push(one);
    else {
      const { code, message } = reading.failure;
      all.push({ path: entry.path, problem: new JuniorError(code, message), mayHoldFiles: true });
    }
  }
  return all;
}

/** What the email, zip or PDF at `path` holds, or a folder of a zip. Undefined for a folder on the disk, or a plain file. */
export async function listInside(
  path: string,
  context: Pick<ToolContext, "root" | "library" | "reader">,
  call: CallOptions,
): Promise<Entry[] | undefined> {
  if (!resolveDocument(context, path).stats.isFile()) return undefined;
  const { start, entries } = await walkDocuments(path, context, call);
  const [first] = entries;
  if (!first || "problem" in first || first.path !== start.path) return entries;
  const { files } = await context.reader.read(first, call);
  return files && new InnerFiles().of([{ ...first, files }]);
}
