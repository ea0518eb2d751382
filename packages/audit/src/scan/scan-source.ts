import { NOTHING } from "./decode/piece.ts";
import type { SearchTargets } from "./documents.ts";
import { leak, notRead, reasonOf, type ScanFinding } from "./findings.ts";
import { Layer } from "./layer.ts";
import type { Source } from "./sources/source.ts";

/** Searches one source to its end. Each document's text, and its name, is reported once: where it was first seen. */
export async function scanSource(
  source: Source,
  { index, unitWeights, paths }: SearchTargets,
  onBytes: (count: number) => void = () => {},
): Promise<ScanFinding[]> {
  const { where } = source;
  const findings = new Map<number | string, ScanFinding>();
  const layer = new Layer({
    index,
    unitWeights,
    onHit(encodings, kind, document, place) {
      const key = document * 2 + (kind === "passage" ? 0 : 1);
      if (findings.has(key)) return;
      findings.set(key, leak(kind, { where, at: place(), document: paths[document] ?? "", encodings }));
    },
    onUnread(reason, place) {
      if (!findings.has(reason)) findings.set(reason, notRead(where, reason, place));
    },
  });
  try {
    for await (const piece of source.pieces()) {
      await layer.write(piece, false);
      onBytes(piece.bytes.length);
    }
  } catch (error) {
    findings.set("failed", notRead(where, reasonOf(error)));
  }
  await layer.write(NOTHING, true);
  return [...findings.values()];
}
