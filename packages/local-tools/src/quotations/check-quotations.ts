import { setImmediate as nextTurn } from "node:timers/promises";
import type { PrintedDocument } from "@junior-sealed/documents";
import type { Quotation } from "@junior-sealed/protocol";
import { throwIfCancelled } from "../failure.ts";
import { resolveExisting } from "../folder/resolve-path.ts";
import { asideIn, placeAt, type Range } from "../reading/places.ts";
import { sourceRange, type Version, wordingsOf } from "../reading/wording.ts";
import type { ToolContext } from "../tool.ts";
import type { CallOptions } from "../toolbox-api.ts";
import { fileDistance, mentionsOf, placeDistance, UNCITED } from "./cited-source.ts";
import { findPassage } from "./find-passage.ts";
import { type Passage, quotedPassages } from "./quoted-passages.ts";
import { interpretations, type Segment } from "./segments.ts";

const MOST_OCCURRENCES = 50;

type Source = NonNullable<Quotation["source"]>;

interface Check {
  passage: Passage;
  ways: Segment[][];
  best?: { source: Source; distance: number };
}

/**
 * Looks for each passage that `reply` quotes in the documents at `paths`, as they are now. The file that the reply
 * cites comes first, even where the passage is struck there and live elsewhere: the reader must learn of that.
 */
export async function checkQuotations(
  reply: string,
  paths: string[],
  { root, reader }: ToolContext,
  options: CallOptions,
): Promise<Quotation[]> {
  const checks: Check[] = quotedPassages(reply)
    .filter((passage) => !namesFile(passage.text, paths))
    .map((passage) => ({ passage, ways: interpretations(passage.text) }));

  for (const path of checks.length > 0 ? new Set(paths) : []) {
    const mentions = mentionsOf(reply, path);
    const open = checks
      .map((check) => ({ check, distance: fileDistance(reply, check.passage, mentions) }))
      .filter(
        ({ check: { best }, distance }) =>
          !best || distance < best.distance || (distance === best.distance && best.source.within),
      );
    if (open.length === 0) continue;
    // A document that is gone or unreadable bears nothing out.
    const document = await (async () => reader.read(resolveExisting(root, path), options))().catch(() => undefined);
    throwIfCancelled(options.signal);
    if (!document) continue;

    for (const { check, distance } of open) {
      const source = bestSource(reply, check, path, document);
      if (source && (!check.best || distance < check.best.distance || !source.within))
        check.best = { source, distance };
      await nextTurn();
    }
  }
  return checks.map(({ passage, best }) => ({
    ...passage,
    found: Boolean(best),
    ...(best && { source: best.source }),
  }));
}

function namesFile(text: string, paths: string[]): boolean {
  const name = text.replace(/[.,;:]$/, "").normalize();
  return paths.some((path) => `/${path.normalize()}`.endsWith(`/${name}`));
}

/** The occurrence in the clause that the reply cites, else the first in the live wording, else the first. */
function bestSource(
  reply: string,
  { passage, ways }: Check,
  path: string,
  document: PrintedDocument,
): Source | undefined {
  let best: { source: Source; distance: number } | undefined;
  for (const wording of wordingsOf(document)) {
    let left = MOST_OCCURRENCES;
    for (const segments of ways) {
      for (const match of findPassage(wording.text, segments)) {
        if (left-- <= 0) break;
        const range = sourceRange(wording, match);
        if (isOurs(document, range)) continue;
        const place = placeAt(document, range.start);
        const distance = place ? placeDistance(reply, passage, place) : UNCITED;
        if (best && distance >= best.distance) continue;
        const within = standing(document, range, wording.version);
        best = { source: { path, place, ...range, ...(within && { within }) }, distance };
      }
    }
  }
  return best?.source;
}

function isOurs({ spans }: PrintedDocument, { start, end }: Range): boolean {
  return spans.some((span) => span.kind === "markup" && span.start <= start && end <= span.end);
}

function standing(document: PrintedDocument, range: Range, version: Version): Source["within"] {
  if (version === "live") return undefined;
  // Wording that an insertion has since changed is no more live than wording that was struck.
  if (version === "earlier") return "deleted";
  return version === "unhidden" ? "hidden" : asideIn(document, range)?.kind;
}
