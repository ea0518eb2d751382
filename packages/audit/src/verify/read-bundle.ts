import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { isCheckpointSignedBy, isManifestSignedBy } from "@junior-sealed/crypto-envelope/verify";
import { auditRecordSchema, JuniorError, signatureSchema } from "@junior-sealed/protocol";
import type { z } from "zod";
import {
  type InventoryRow,
  inventoryRowSchema,
  logLineSchema,
  MANIFEST,
  MANIFEST_SIGNATURE,
  type Manifest,
  manifestSchema,
  parseJson,
  SIGNED_FILES,
  type SignedFile,
  stubsSchema,
  tablesSchema,
} from "../bundle/format.ts";
import type { Evidence } from "./examine.ts";
import { type Finding, finding } from "./findings.ts";
import { Ledger } from "./ledger.ts";

/** No line that the writer makes comes near this, so a file without line ends cannot exhaust memory. */
const MAX_LINE_CHARACTERS = 1024 * 1024;

export interface ReadBundle {
  /** What is wrong with the signatures and files. */
  findings: Finding[];
  /** Missing when the manifest cannot be read. */
  evidence?: Evidence;
}

type OnRecord = (ledger: Ledger) => void;

/** Hashes the very bytes that it hands on, so a file cannot be swapped in between. Undefined when it is missing. */
async function readHashed(path: string, onLine?: (line: string) => void): Promise<string | undefined> {
  if (!(await stat(path).catch(() => undefined))?.isFile()) return undefined;
  const sha = createHash("sha256");
  const decoder = new TextDecoder();
  let rest = "";
  for await (const chunk of createReadStream(path)) {
    sha.update(chunk);
    if (!onLine) continue;
    const lines = (rest + decoder.decode(chunk, { stream: true })).split("\n");
    rest = (lines.pop() ?? "").slice(0, MAX_LINE_CHARACTERS);
    for (const line of lines) onLine(line);
  }
  if (rest) onLine?.(rest);
  return sha.digest("hex");
}

async function readManifest(dir: string, key: string, findings: Finding[]): Promise<Manifest | undefined> {
  const bytes = await readFile(join(dir, MANIFEST)).catch(() => {
    throw new JuniorError(
      "bundle_unreadable",
      `${dir} has no ${MANIFEST} that can be read. Give the folder that \`junior-sealed server audit\` wrote.`,
    );
  });
  const signature = await readFile(join(dir, MANIFEST_SIGNATURE), "utf8").catch(() => "");
  const manifest = manifestSchema.safeParse(parseJson(bytes.toString())).data;
  if (!signatureSchema.safeParse(signature).success || !isManifestSignedBy(key, bytes, signature)) {
    const cause = manifest && manifest.publicKey !== key ? `It names the key ${manifest.publicKey}` : "It was altered";
    findings.push(finding("bad_signature", `The bundle in ${dir} is not signed by the key that you gave. ${cause}.`));
  } else if (!manifest) {
    throw new JuniorError("bundle_unreadable", `The bundle in ${dir} is from a newer version. Upgrade to check it.`);
  } else if (manifest.publicKey !== key || !isCheckpointSignedBy(key, manifest.checkpoint)) {
    findings.push(finding("bad_signature", `The checkpoint in ${dir} is not signed by the key that you gave.`));
  }
  return manifest;
}

/** Checks a bundle's signatures and file hashes, and replays its log. `onRecord` sees the ledger after each record. */
export async function readBundle(dir: string, key: string, onRecord?: OnRecord): Promise<ReadBundle> {
  const findings: Finding[] = [];
  const manifest = await readManifest(dir, key, findings);
  if (!manifest) return { findings };

  const malformed = new Set<SignedFile>();
  function parse<Value>(name: SignedFile, schema: z.ZodType<Value>, text: string): Value | undefined {
    const { data } = schema.safeParse(parseJson(text));
    if (data === undefined) malformed.add(name);
    return data;
  }

  const ledger = new Ledger();
  const inventory: InventoryRow[] = [];
  const [stubLines, tableLines]: [string[], string[]] = [[], []];
  const readers: { [Name in SignedFile]?: (line: string) => void } = {
    "log.jsonl"(text) {
      const line = parse("log.jsonl", logLineSchema, text);
      if (!line) return;
      const record = auditRecordSchema.safeParse(line.record).data;
      ledger.add(line, record);
      onRecord?.(ledger);
    },
    "inventory.jsonl"(text) {
      const row = parse("inventory.jsonl", inventoryRowSchema, text);
      if (row) inventory.push(row);
    },
    "stubs.json": (line) => stubLines.push(line),
    "tables.json": (line) => tableLines.push(line),
  };
  const hashes = new Map<SignedFile, string | undefined>();
  for (const name of SIGNED_FILES) {
    const hash = await readHashed(join(dir, name), readers[name]).catch((error: NodeJS.ErrnoException) => {
      if (!error.syscall) throw error;
      throw new JuniorError("bundle_unreadable", `${join(dir, name)} cannot be read (${error.code}). Copy it again.`);
    });
    hashes.set(name, hash);
  }
  const stubs = parse("stubs.json", stubsSchema, stubLines.join("\n")) ?? [];
  const tables = parse("tables.json", tablesSchema, tableLines.join("\n")) ?? [];

  for (const [name, hash] of hashes) {
    if (hash === manifest.files[name] && !malformed.has(name)) continue;
    const signed = hash === manifest.files[name] ? "is malformed" : "was changed after it was signed";
    findings.push(finding("file_altered", `${join(dir, name)} ${hash ? signed : "is missing"}.`));
  }
  return { findings, evidence: { checkpoint: manifest.checkpoint, ledger, inventory, stubs, tables } };
}
