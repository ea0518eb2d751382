import type { CallOptions, Toolbox } from "@junior-sealed/local-tools";
import { STUB_TOOL_NAMES, type StubToolName } from "@junior-sealed/protocol";
import type { Approval, Call, CallResult } from "@junior-sealed/replay";
import type { TurnRun } from "./turn.ts";

const PARALLEL_READS = 8;

/** An event holds 4 MiB at most. Larger details still reach whoever is watching the Turn, but are not kept. */
const LARGEST_SEALED_DETAILS = 2 * 2 ** 20;

const stubName = ({ toolName }: Call): StubToolName | undefined => STUB_TOOL_NAMES.find((name) => name === toolName);

/** For a call that needs approval. Every newer tool that does so writes a file, and its real name is in the sealed call. */
export const toolOf = (call: Call): { tool: StubToolName } => ({ tool: stubName(call) ?? "writeFile" });

export function callOptions({ signal, onUpdate, state }: TurnRun): CallOptions {
  const documents = [...state().documents];
  return { signal, documents, onProgress: (message) => onUpdate?.({ kind: "progress", message }) };
}

const describe = ({ ref, toolName, input }: Call): { callId: string; toolName: string; input: unknown } => ({
  callId: `${ref.eventHash.slice(0, 16)}-${ref.index}`,
  toolName,
  input,
});

export function announce(run: TurnRun, call: Call): void {
  run.onUpdate?.({ kind: "tool-start", ...describe(call) });
}

/** Seals a call's result. A name that the model made up stays out of the stub. */
export async function closeCall(run: TurnRun, call: Call, result: CallResult): Promise<void> {
  const fits = Buffer.byteLength(JSON.stringify(result.details ?? null)) <= LARGEST_SEALED_DETAILS;
  await run.append(
    "tool_result",
    { tool: stubName(call) ?? "other", status: result.status },
    { call: call.ref, result: fits ? result : { ...result, details: undefined } },
  );
  run.onUpdate?.({ kind: "tool-end", ...describe(call), result });
}

export async function runReads(run: TurnRun, toolbox: Toolbox, calls: Call[]): Promise<void> {
  const reads = calls.slice(0, PARALLEL_READS).map(async (call) => {
    announce(run, call);
    const output = await toolbox.run(call.toolName, call.input, callOptions(run));
    // A read that was stopped has no result worth keeping.
    if (!run.signal.aborted) await closeCall(run, call, output);
  });
  // Every read ends before the lease does, even when one fails.
  await Promise.allSettled(reads);
  await Promise.all(reads);
}

/** The start is committed first, so that after a crash the call is never run again. */
export async function runApproved(run: TurnRun, toolbox: Toolbox, call: Call, { proposal }: Approval): Promise<void> {
  await run.append("tool_execution_started", toolOf(call), { call: call.ref });
  await closeCall(run, call, await toolbox.run(call.toolName, call.input, { ...callOptions(run), approved: proposal }));
}
