import { readDocument } from "@junior-sealed/documents";
import { checkDocument, type Finding } from "@junior-sealed/documents/check";
import { listChanges } from "@junior-sealed/documents/edit";
import { type DocumentJob, documentBytes, reporting } from "../reading/document-bytes.ts";
import type { Report } from "../workers/serve-jobs.ts";
import { serveJobs } from "../workers/serve-jobs.ts";
import { compare, planRedline } from "./compare-plans.ts";
import { planAnswers, planEdit, wordBytes } from "./edit-plans.ts";
import { planRedaction, planSending } from "./sending-plans.ts";
import { planWrite } from "./write-plans.ts";

const jobs = {
  planWrite,
  planEdit,
  planAnswers,
  planRedline,
  planSending,
  planRedaction,
  compare,
  async listChanges(file: DocumentJob, report: Report): Promise<ReturnType<typeof listChanges>> {
    return listChanges(await wordBytes(file, report), file.path);
  },
  async checkDocument(file: DocumentJob, report: Report): Promise<Finding[]> {
    const options = reporting(file.path, report);
    return checkDocument(await readDocument((await documentBytes(file, options)).bytes, options));
  },
};

export type ChangeJobs = typeof jobs;

serveJobs(jobs);
