import type { PrintedDocument } from "@junior-sealed/documents";
import { findMatches, type Match, type Pattern } from "@junior-sealed/documents/text";

/** How much of a long line is shown on each side of a match. Further matches that near are part of the same hit. */
export const EXCERPT_RADIUS = 240;

export interface DocumentHits {
  /** The first ones, in order. */
  hits: Match[];
  count: number;
}

/** All that runs a pattern which a model wrote. Each job is pure, so it can be stopped and started again elsewhere. */
export const patternJobs = {
  searchDocuments(input: { documents: PrintedDocument[]; pattern: Pattern; most: number }): DocumentHits[] {
    return input.documents.map((document) => {
      const hits = findMatches(document, input.pattern, EXCERPT_RADIUS);
      return { hits: hits.slice(0, input.most), count: hits.length };
    });
  },
  matchNames({ names, pattern }: { names: string[]; pattern: RegExp }): boolean[] {
    return names.map((name) => pattern.test(name));
  },
};

export type PatternJobs = typeof patternJobs;
