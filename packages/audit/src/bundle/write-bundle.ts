import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type AuditSnapshot, auditRecordSchema, JuniorError } from "@junior-sealed/protocol";
import { reportFacts } from "../report/facts.ts";
import { renderReport } from "../report/render-report.ts";
import { examine } from "../verify/examine.ts";
import type { Finding } from "../verify/findings.ts";
import { Ledger } from "../verify/ledger.ts";
import { MANIFEST, MANIFEST_SIGNATURE, manifestSchema, type Period, parseJson, SIGNED_FILES } from "./format.ts";
import { spreadsheets } from "./spreadsheets.ts";
import { takeInventory } from "./take-inventory.ts";

export interface WrittenBundle {
  publicKey: string;
  /** The path of report.html. */
  report: string;
  /** What the server found in its own data. Only `verifyBundle`, run by the auditor, is evidence. */
  findings: Finding[];
}

type Text = Iterable<string> | AsyncIterable<string>;

const WRITE_CHARACTERS = 256 * 1024;
const ALL_FILES = [...SIGNED_FILES, MANIFEST, MANIFEST_SIGNATURE];

const pretty = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Resolves to the file's SHA-256. */
async function writeHashed(path: string, text: Text): Promise<string> {
  const sha = createHash("sha256");
  async function* chunks(): AsyncIterable<string> {
    let pending = "";
    for await (const piece of text) {
      pending += piece;
      if (pending.length < WRITE_CHARACTERS) continue;
      sha.update(pending);
      yield pending;
      pending = "";
    }
    sha.update(pending);
    yield pending;
  }
  await writeFile(path, chunks(), { flag: "wx" });
  return sha.digest("hex");
}

async function* logLines(snapshot: AuditSnapshot, ledger: Ledger): AsyncIterable<string> {
  for await (const page of snapshot.records()) {
    const lines = page.map(({ index, leaf, record: text }) => {
      const json = parseJson(text);
      // Only one spelling is accepted. Another, such as one with a repeated key, could hide text.
      const record = JSON.stringify(json) === text ? auditRecordSchema.safeParse(json).data : undefined;
      const line = { index, leaf, record: record ? json : null };
      ledger.add(line, record);
      return `${JSON.stringify(line)}\n`;
    });
    yield lines.join("");
  }
}

function* jsonLines(rows: unknown[]): Iterable<string> {
  for (const row of rows) yield `${JSON.stringify(row)}\n`;
}

async function writeFiles(snapshot: AuditSnapshot, dir: string, period: Period): Promise<Finding[]> {
  const { publicKey, checkpoint, tables } = snapshot;
  const files: Record<string, string> = {};
  async function write(name: string, text: Text): Promise<void> {
    files[name] = await writeHashed(join(dir, name), text);
  }

  const ledger = new Ledger();
  await write("log.jsonl", logLines(snapshot, ledger));
  const { rows, stubs } = await takeInventory(snapshot, period);
  await write("inventory.jsonl", jsonLines(rows));
  await write("stubs.json", [pretty(stubs)]);
  await write("tables.json", [pretty(tables)]);

  const evidence = { checkpoint, ledger, inventory: rows, stubs, tables };
  const facts = reportFacts(evidence, { publicKey, period, findings: examine(evidence) });
  for (const [name, lines] of spreadsheets(facts)) await write(name, lines);
  await write("report.html", [renderReport(facts)]);

  const manifest = pretty({ version: 2, publicKey, checkpoint, period, files });
  await write(MANIFEST_SIGNATURE, [snapshot.signManifest(Buffer.from(manifest))]);
  await write(MANIFEST, [manifest]);
  return facts.findings;
}

/**
 * Writes the evidence bundle into `dir`, which must not hold one already. `period` limits what the report and the
 * spreadsheets list; the whole log is always included and checked.
 */
export async function writeBundle(snapshot: AuditSnapshot, dir: string, period: Period = {}): Promise<WrittenBundle> {
  const checked = manifestSchema.shape.period.safeParse({ from: period.from, to: period.to }).data;
  if (!checked || (checked.from ?? 0) >= (checked.to ?? Infinity)) {
    throw new JuniorError("invalid_request", "The period must start before it ends. Nothing was written.");
  }
  const existing = ALL_FILES.find((name) => existsSync(join(dir, name)));
  if (existing) {
    throw new JuniorError(
      "invalid_request",
      `${dir} already holds ${existing}. Choose a new folder, and keep earlier bundles for \`audit verify --since\`.`,
    );
  }

  try {
    await mkdir(dir, { recursive: true });
    const findings = await writeFiles(snapshot, dir, checked);
    return { publicKey: snapshot.publicKey, report: join(dir, "report.html"), findings };
  } catch (error) {
    const { code, syscall, path } = error as NodeJS.ErrnoException;
    // Half a bundle must not pass for a whole one. Files that another export made meanwhile are not ours to remove.
    if (code !== "EEXIST") await Promise.allSettled(ALL_FILES.map((name) => rm(join(dir, name))));
    if (code === "ENOSPC") throw new JuniorError("disk_full", `There is no room for the bundle in ${dir}. Free some.`);
    if (!syscall || !path) throw error;
    throw new JuniorError(
      "invalid_request",
      `The bundle cannot be written to ${dir} (${code}). Choose another folder.`,
    );
  }
}
