// The leak scan: looks for the auditor's own documents in a database and in files. See docs/auditing/leak-scan.md.
import { JuniorError } from "@junior-sealed/protocol";
import { makeControl } from "./control.ts";
import { readDocuments } from "./documents.ts";
import type { ScanFinding } from "./findings.ts";
import { scanSource } from "./scan-source.ts";
import { databaseSources } from "./sources/database.ts";
import { emptyFolderNotes, fileSources } from "./sources/files.ts";
import type { Source } from "./sources/source.ts";

export type { ScanFinding };

export type ScanProgress =
  | { stage: "documents"; where: string; done: number; total: number }
  /** `bytes` is all that has been read so far. It comes many times a second. */
  | { stage: "database" | "files"; where: string; bytes: number };

export interface ScanOptions {
  /** A folder of documents, or one document. */
  documents: string;
  databaseUrl?: string;
  paths?: string[];
  onProgress?: (progress: ScanProgress) => void;
}

export interface ScanResult {
  /** Everything was read, every control was found, and nothing else was. */
  ok: boolean;
  findings: ScanFinding[];
  /** What was not covered: texts and names that are too short, parts that no reader can read, and empty folders. */
  notes: string[];
  documents: number;
  /** Distinct runs of 12 words. */
  passages: number;
  files: number;
  tables: number;
  largeObjects: number;
  bytes: number;
  controls: { planted: number; found: number };
}

/** Rejects only when there is nowhere to look. Whatever cannot be read is a finding. */
export async function scanForLeaks({
  documents,
  databaseUrl,
  paths = [],
  onProgress,
}: ScanOptions): Promise<ScanResult> {
  if (databaseUrl === undefined && paths.length === 0) {
    throw new JuniorError("invalid_arguments", "There is nowhere to look. Give --database, --path or both.");
  }
  const targets = await readDocuments(documents, (where, done, total) =>
    onProgress?.({ stage: "documents", where, done, total }),
  );
  const findings = [...targets.findings];
  const counts = {
    documents: targets.paths.length,
    passages: targets.passages,
    files: 0,
    tables: 0,
    largeObjects: 0,
    bytes: 0,
  };
  const control = makeControl();
  targets.add(control.name, [control.text]);

  async function scanAll(stage: "database" | "files", sources: AsyncIterable<Source>): Promise<void> {
    for await (const source of sources) {
      const found = await scanSource(source, targets, (bytes) => {
        counts.bytes += bytes;
        onProgress?.({ stage, where: source.where, bytes: counts.bytes });
      });
      for (const finding of found) findings.push(finding);
      if (source.counts && !found.some(({ kind }) => kind === "not_read")) counts[source.counts]++;
    }
  }
  if (databaseUrl !== undefined) await scanAll("database", databaseSources(databaseUrl));
  await scanAll("files", fileSources(paths));

  // Last, so that it shows the search still working after all that it has met.
  const controls = { planted: control.plantings.length, found: 0 };
  for (const { kind, source } of control.plantings) {
    const { where } = source;
    if ((await scanSource(source, targets)).some((finding) => finding.kind === kind)) controls.found++;
    else findings.push({ kind: "control_missed", where, message: `The scan missed ${where}, so it proves nothing.` });
  }
  return {
    ok: findings.length === 0,
    findings,
    notes: [...targets.notes, ...(await emptyFolderNotes(paths))],
    ...counts,
    controls,
  };
}
