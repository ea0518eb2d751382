import { readFile, stat } from "node:fs/promises";
import { basename, relative } from "node:path";
import { DocumentError, extractDocument, MAX_FILE_BYTES, type PrintedDocument } from "@junior-sealed/documents";
import { UnitWeights } from "./decode/utf16.ts";
import { notRead, reasonOf, type ScanFinding, Unreadable } from "./findings.ts";
import { PASSAGE_WORDS, PatternIndex } from "./match/pattern-index.ts";
import { walk } from "./sources/files.ts";

/** What Finder, Explorer and word processors leave beside documents. */
const LITTER = /^(\.DS_Store|Thumbs\.db|desktop\.ini|~\$.*|\._.*|\.~lock\..*#)$/;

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
  readonly repertoire = new UnitWeights();
  /** Each document's path, by its number in the index. */
  readonly paths: string[] = [];
  readonly findings: ScanFinding[] = [];
  readonly notes: string[] = [];
  passages = 0;

  /** Returns the document's number. Without `versions`, only its name is looked for. */
  add(path: string, versions?: string[]): number {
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
    this.repertoire.learn(names.join("") + (versions?.[0] ?? ""));
    if (versions && passages === 0) {
      this.notes.push(`${path} has fewer than ${PASSAGE_WORDS} words, so its text was not looked for.`);
    }
    return document;
  }
}

async function readTextVersions(file: string, path: string, findings: ScanFinding[]): Promise<string[] | undefined> {
  try {
    if ((await stat(file)).size > MAX_FILE_BYTES) throw new Unreadable("it is too large");
    const document = await extractDocument(await readFile(file), { name: path });
    if (document.damaged) findings.push(notRead(path, "part of it is damaged, and that part was not looked for"));
    return textVersionsOf(document);
  } catch (error) {
    const reason = error instanceof DocumentError ? error.message.replace(/\.$/, "") : reasonOf(error);
    findings.push(notRead(path, reason));
    return undefined;
  }
}

/** Reads every document under `folder`, which may also be one file. */
export async function readDocuments(
  folder: string,
  onProgress: (path: string, done: number, total: number) => void,
): Promise<SearchTargets> {
  const wanted = new SearchTargets();
  const files: string[] = [];
  for await (const entry of walk(folder)) {
    if (entry.kind === "failed") wanted.findings.push(notRead(entry.path, reasonOf(entry.error)));
    if (entry.kind === "file" && !LITTER.test(basename(entry.path))) files.push(entry.path);
  }
  for (const [done, file] of files.entries()) {
    const path = relative(folder, file) || basename(file);
    onProgress(path, done, files.length);
    wanted.add(path, await readTextVersions(file, path, wanted.findings));
  }
  if (wanted.passages === 0 && wanted.findings.length === 0) {
    wanted.findings.push(notRead(folder, `it holds no document of ${PASSAGE_WORDS} words or more to look for`));
  }
  return wanted;
}
