import { serveJobs } from "../workers/serve-jobs.ts";
import { compare, planEdit, planRedline, planWrite } from "./plans.ts";

const jobs = { planWrite, planEdit, planRedline, compare };

export type ChangeJobs = typeof jobs;

serveJobs(jobs);
