// Runs one call of `reviewTable`. It needs nothing but history to carry on, so any process can resume it.
import { createHash } from "node:crypto";
import { checkQuotationIn, errorOutput, type TableRequest, type Toolbox } from "@junior-sealed/local-tools";
import type { Model } from "@junior-sealed/model";
import { JuniorError, type Proposal, type ToolOutput } from "@junior-sealed/protocol";
import type { Call, TableStep } from "@junior-sealed/replay";
import { problemOf } from "../problem.ts";
import { requestApproval } from "../turn/approvals.ts";
import { callOptions, closeCall, toolOf } from "../turn/tool-calls.ts";
import type { TurnRun } from "../turn/turn.ts";
import { askRow, overheadOf } from "./ask-row.ts";
import { tableIn } from "./table.ts";
import { tableFile } from "./table-file.ts";
import { tableResult } from "./table-result.ts";

const PARALLEL_ROWS = 6;
/** Above either, the user is shown the size and must agree. */
const LARGE = { files: 50, tokens: 500_000 };
/** A plan or a row is stored as the result of this call, which no reply has, so it never closes a real call. */
const NO_CALL = 2 ** 31 - 1;
/** After this many failures in a row that no contract can cause, the model is taken to be down. */
const MOST_OUTAGES = 12;
const OUTAGES = [
  "model_unauthorized",
  "model_not_found",
  "model_unreachable",
  "model_rate_limited",
  "server_unreachable",
];

type Folder = NonNullable<TurnRun["folder"]>;
type Row = NonNullable<TableStep["row"]>;
type File = TableRequest["files"][number] & { version?: string };

/** A file with the questions that it has no answer to yet. */
interface Gap extends Required<Pick<File, "path" | "version" | "text">> {
  questions: string[];
}

interface Job extends TableRequest {
  model: Model;
  instructions: string;
  files: File[];
  gaps: Gap[];
  /** What saving it would do. */
  write?: Proposal & { kind: "write" };
}

export const isTableCall = ({ toolName }: Call): boolean => toolName === "reviewTable";

const hashOf = (text: string): string => createHash("sha256").update(text).digest("hex");

/** Reads the files, and works out what is left to ask. A call that cannot work gives its error instead. */
async function prepare(run: TurnRun, toolbox: Toolbox, call: Call): Promise<Job | ToolOutput> {
  try {
    const { toolName, input } = call;
    const saving = toolbox.needsApproval(toolName, input) ? await toolbox.propose(toolName, input) : undefined;
    if (saving && "output" in saving) return saving.output;
    const { model } = await run.model();
    await model.learnWindow?.(run.signal);
    const request = await toolbox.tableRequest(input, callOptions(run));
    const instructions = run.library?.instructions ?? "";
    const files = request.files.map((file) => ({
      ...file,
      version: file.text && hashOf(JSON.stringify([file.path, file.text.hash, instructions])).slice(0, 32),
    }));
    const { cells, table } = run.state();
    const gaps = files.flatMap(({ path, version, text }) => {
      // A row that failed has ended too. Only a new call tries it again.
      if (!version || !text || (table?.call === call && table.failures.has(version))) return [];
      const questions = request.questions.filter((question) => !cells.get(version)?.has(question));
      return questions.length > 0 ? { path, version, text, questions } : [];
    });
    const write = saving?.proposal.kind === "write" ? saving.proposal : undefined;
    return { ...request, files, model, instructions, gaps, write };
  } catch (error) {
    return errorOutput(error, call.toolName);
  }
}

function tokensOf({ gaps, instructions }: Job): number {
  return gaps.reduce((sum, { text, questions }) => sum + text.bytes / 3 + overheadOf({ questions, instructions }), 0);
}

/** Its basis leaves out the size, which falls as rows are sealed, so that an approval still holds after a crash. */
function proposalOf(job: Job): Proposal & { kind: "write" } {
  const { questions, files, gaps, write } = job;
  const tokens = Number(tokensOf(job).toPrecision(2)).toLocaleString("en");
  const cost =
    gaps.length > 0
      ? `Review ${gaps.length.toLocaleString("en")} ${gaps.length === 1 ? "file" : "files"}, which sends about ${tokens} tokens to the model.`
      : "Nothing more is sent to the model.";
  return {
    kind: "write",
    path: write?.path ?? "",
    summary: `${cost} ${write?.summary ?? "No file is changed."}`,
    changes: questions.map((text, index) => ({ place: `question ${index + 1}`, pieces: [{ kind: "same", text }] })),
    basis: hashOf(JSON.stringify([questions, files.map(({ path, version }) => [path, version]), write?.basis])),
  };
}

function seal(run: TurnRun, { ref }: Call, step: Omit<TableStep, "of">): Promise<void> {
  const status = step.row?.error ? "error" : "ok";
  const result = { status, text: "", truncated: false } as const;
  return run.append(
    "tool_result",
    { tool: "other", status },
    { call: { ...ref, index: NO_CALL }, result, table: { of: ref, ...step } },
  );
}

async function answerRow(
  job: Job,
  toolbox: Toolbox,
  { path, text, questions }: Gap,
  signal: AbortSignal,
): Promise<Row["cells"]> {
  const document = await toolbox.readDocument(path, { signal });
  if (hashOf(document.text) !== text.hash)
    throw new JuniorError("file_changed", `${path} changed during the review. Review it again.`);
  const answers = await askRow({ ...job, path, questions, signal }, document);
  return answers.map(({ answer, quotation }, index) => ({
    question: questions[index] ?? "",
    answer,
    quotations: quotation ? [checkQuotationIn(document, path, quotation.replace(/^["“]([^"“”]*)["”]$/, "$1"))] : [],
  }));
}

/** Each row is sealed as it ends. Only a failure to seal one stops the others. */
async function fillRows(run: TurnRun, toolbox: Toolbox, call: Call, job: Job): Promise<void> {
  const sealingFailed = new AbortController();
  const queue = job.gaps.values();
  let left = job.gaps.length;
  let outage = { count: 0, message: "" };
  const report = (): void =>
    run.onUpdate?.({ kind: "progress", message: `Reviewing: ${job.files.length - left} of ${job.files.length} files` });

  async function rowFor(gap: Gap, signal: AbortSignal): Promise<Omit<Row, "version">> {
    if (outage.count >= MOST_OUTAGES) return { cells: [], error: `Not asked. ${outage.message}` };
    try {
      const cells = await answerRow(job, toolbox, gap, signal);
      outage = { count: 0, message: "" };
      return { cells };
    } catch (error) {
      const { code, message } = problemOf(error);
      if (OUTAGES.includes(code)) outage = { count: outage.count + 1, message };
      return { cells: [], error: message };
    }
  }
  async function worker(): Promise<void> {
    const signal = AbortSignal.any([run.signal, sealingFailed.signal]);
    for (const gap of queue) {
      const row = await rowFor(gap, signal);
      // A row that was stopped has not failed.
      if (signal.aborted && row.error) return;
      await seal(run, call, { row: { version: gap.version, ...row } });
      left--;
      report();
      if (signal.aborted) return;
    }
  }
  report();
  const workers = Array.from({ length: PARALLEL_ROWS }, () => worker().catch((error) => sealingFailed.abort(error)));
  await Promise.all(workers);
  sealingFailed.signal.throwIfAborted();
}

/** Seals the size of the run, and the file that it would save, for the user to agree to. */
export async function proposeTable(run: TurnRun, { grantId, toolbox }: Folder, call: Call): Promise<void> {
  const job = await prepare(run, toolbox, call);
  if (run.signal.aborted) return;
  return "status" in job ? closeCall(run, call, job) : requestApproval(run, call, grantId, proposalOf(job), null);
}

/** Without `approved`, a large run stops to ask first. */
export async function runTable(
  run: TurnRun,
  { grantId, toolbox }: Folder,
  call: Call,
  approved?: Proposal,
): Promise<void> {
  const job = await prepare(run, toolbox, call);
  if (run.signal.aborted) return;
  if ("status" in job) return closeCall(run, call, job);
  const proposal = proposalOf(job);
  if (!approved && (job.gaps.length > LARGE.files || tokensOf(job) > LARGE.tokens))
    return requestApproval(run, call, grantId, proposal, null);
  if (approved && (approved.kind !== "write" || approved.basis !== proposal.basis)) {
    const text =
      "The files changed after this table was approved, so it was not carried on. Repeat the call: finished rows are kept.";
    return closeCall(run, call, { status: "error", code: "file_changed", text, truncated: false });
  }

  const files = job.files.map(({ text: _, ...file }) => file);
  const sealed = run.state().table;
  const versions = (plan: Pick<File, "path" | "version">[]): string =>
    plan.map(({ path, version }) => version ?? path).join();
  if (sealed?.call !== call || versions(sealed.files) !== versions(files))
    await seal(run, call, { plan: { questions: job.questions, files } });
  await fillRows(run, toolbox, call, job);
  const table = tableIn(run.state());
  if (run.signal.aborted || !table) return;
  if (!job.write) return closeCall(run, call, tableResult(table));

  const bytes = await tableFile(table, /\.csv$/i.test(job.write.path) ? "csv" : "xlsx");
  // Only the saving must never be done twice, so only now does the call count as started.
  await run.append("tool_execution_started", toolOf(call), { call: call.ref });
  const { status, code, text } = await toolbox.run(call.toolName, call.input, {
    approved: job.write,
    tableFile: bytes,
  });
  await closeCall(run, call, {
    ...tableResult(table, status === "ok" ? text : `The table was NOT saved. ${text}`),
    status,
    code,
  });
}
