import type { PrintedDocument } from "@junior-sealed/documents";
import { compareDrafts, describeComparison } from "@junior-sealed/documents/compare";
import { serveJobs } from "../workers/serve-jobs.ts";
import { planEdit, planRedline, planWrite } from "./plans.ts";

interface NamedDocument {
  name: string;
  document: PrintedDocument;
}

const jobs = {
  planWrite,
  planEdit,
  planRedline,
  compare: ({ original, revised }: { original: NamedDocument; revised: NamedDocument }): string =>
    describeComparison(compareDrafts(original.document, revised.document), original.name, revised.name),
};

export type ChangeJobs = typeof jobs;

serveJobs(jobs);
