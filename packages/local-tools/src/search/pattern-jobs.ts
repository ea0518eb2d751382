import type { PrintedDocument } from "@junior-sealed/documents";
import { type DocumentHits, findHits } from "./find-hits.ts";
import type { Pattern } from "./pattern.ts";

/** All that runs a pattern which a model wrote. Each job is pure, so it can be stopped and started again elsewhere. */
export const patternJobs = {
  searchDocuments(input: { documents: PrintedDocument[]; pattern: Pattern; most: number }): DocumentHits[] {
    return input.documents.map((document) => findHits(document, input.pattern, input.most));
  },
  matchNames({ names, pattern }: { names: string[]; pattern: RegExp }): boolean[] {
    return names.map((name) => pattern.test(name));
  },
};

export type PatternJobs = typeof patternJobs;
