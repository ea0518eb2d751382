import { readFile, stat } from "node:fs/promises";
import { basename, relative } from "node:path";
import {
  Container,
  DocumentError,
  extractDocument,
  MAX_FILE_BYTES,
  type PrintedDocument,
} from "@junior-sealed/documents";
import { UnitWeights } from "./decode/utf16.ts";
import { notRead, reasonOf, type ScanFinding, Unreadable } from "./findings.ts";
import { PASSAGE_WORDS, PatternIndex } from "./match/pattern-index.ts";
import { walk } from "./sources/files.ts";

/** What Finder, Explorer and word processors leave beside documents. */
const SYSTEM_FILE = /^(\.DS_Store|Thumbs\.db|desktop\.ini|~\$.*|\._.*|\.~lock\..*#)$/;
/** The most that is unpacked from one file on the disk, so that nested archives cannot multiply the work. */
const INNER_LIMIT = { files: 10_000, bytes: 2 ** 31 };

/** The text as the agent reads it, as it reads with its tracked changes accepted, and with them rejected. */
function textVersionsOf({ text, spans }: PrintedDocument): string[] {
  const without = (...kinds: string[]): string => {
    let [kept, done] = ["", 0];
    for (const { start, end } of spans.filter(({ kind }) => kinds.includes(kind))) {
      kept += text.slice(done, Math.max(done, start));
      done = Math.max(done, end);
    }
    return kept + text.slice(done);
  };
  const clean = [
    without("markup"),
    without("markup", "comment", "hidden", "deleted"),
    without("markup", "comment", "inserted"),
  ];
  return [text, ...clean];
}

/** The auditor's documents, as patterns to look for. Their text is not kept. */
export class SearchTargets {
  readonly index = new PatternIndex();
  readonly unitWeights = new UnitWeights();
  /** Each document's path, by its number in the index. */
  readonly paths: string[] = [];
  readonly findings: ScanFinding[] = [];
  readonly notes: string[] = [];
  passages = 0;

  /** Without `versions`, only its name is looked for. */
  add(path: string, versions?: string[]): void {
    const document = this.paths.push(path) - 1;
    const name = basename(path);
    // macOS spells a name's accents apart from their letters.
    const names = [name.normalize("NFC"), name.normalize("NFD")];
    if (!names.map((form) => this.index.addName(form, document)).includes(true)) {
      this.notes.push(`The name of ${path} is too short to tell from chance, so it was not looked for.`);
    }
    let passages = 0;
    for (const text of new Set(versions?.flatMap((text) => [text, text.normalize("NFC")]))) {
      const { all, added } = this.index.addPassages(text, document);
      passages += all;
      this.passages += added;
    }
    this.unitWeights.learn(names.join("") + (versions?.[0] ?? ""));
    if (versions && passages === 0) {
      this.notes.push(`${path} has fewer than ${PASSAGE_WORDS} words, so its text was not looked for.`);
    }
  }
}

/** Adds one file on the disk, and every file inside it: the agent reads attachments too, so they could leak as well. */
async function addFile(targets: SearchTargets, file: string, relativePath: string): Promise<void> {
  const left = { ...INNER_LIMIT };

  async function add(path: string, depth: number, open: () => Promise<Uint8Array>): Promise<void> {
    let bytes: Uint8Array;
    let document: PrintedDocument;
    try {
      bytes = await open();
      document = await extractDocument(bytes, { name: path });
    } catch (error) {
      const reason = error instanceof DocumentError ? error.message.replace(/\.$/, "") : reasonOf(error);
      // Such as the logo in an email's signature. The agent cannot read it either.
      const isForeign = depth > 0 && error instanceof DocumentError && error.code === "unsupported_format";
      if (isForeign)
        targets.notes.push(`${path} is not a kind of file that can be read, so only its name was looked for.`);
      else targets.findings.push(notRead(path, reason));
      targets.add(path);
      return;
    }
    targets.add(path, textVersionsOf(document));
    if (document.damaged)
      targets.findings.push(notRead(path, "part of it is damaged, and that part was not looked for"));
    else if (document.gaps) targets.notes.push(`Part of ${path} could not be read, so that part was not looked for.`);

    const container = new Container(bytes, path, depth);
    for (const { name, size = 0 } of document.files ?? []) {
      left.bytes -= size;
      if (--left.files < 0 || left.bytes < 0) {
        targets.findings.push(notRead(path, "it holds too many or too large files; unpack it into the folder"));
        return;
      }
      await add(`${path}/${name}`, depth + 1, async () => {
        const inner = await container.file(name);
        if (!inner) throw new Unreadable("it could not be unpacked");
        return inner;
      });
    }
  }

  await add(relativePath, 0, async () => {
    if ((await stat(file)).size > MAX_FILE_BYTES) throw new Unreadable("it is too large");
    return readFile(file);
  });
}

/** Reads every document under `folder`, which may also be one file. */
export async function readDocuments(
  folder: string,
  onProgress: (path: string, done: number, total: number) => void,
): Promise<SearchTargets> {
  const targets = new SearchTargets();
  const files: string[] = [];
  for await (const entry of walk(folder)) {
    if (entry.kind === "failed") targets.findings.push(notRead(entry.path, reasonOf(entry.error)));
    if (entry.kind === "file" && !SYSTEM_FILE.test(basename(entry.path))) files.push(entry.path);
  }
  for (const [done, file] of files.entries()) {
    const path = relative(folder, file) || basename(file);
    onProgress(path, done, files.length);
    await addFile(targets, file, path);
  }
  if (targets.passages === 0 && targets.findings.length === 0) {
    targets.findings.push(notRead(folder, `it holds no document of ${PASSAGE_WORDS} words or more to look for`));
  }
  return targets;
}
