import type { Problem } from "@junior-sealed/agent";
import type { Api } from "../../host/api.ts";
import type { Procedure } from "../../host/procedure.ts";
import type { Line } from "../../host/respond.ts";

export type Name = keyof Api;
type Parts<N extends Name> = Api[N] extends Procedure<infer I, infer R, infer U> ? [I, R, U] : never;
export type Input<N extends Name> = Parts<N>[0];
export type Result<N extends Name> = Parts<N>[1];
export type Update<N extends Name> = Parts<N>[2];

export interface CallOptions<N extends Name> {
  signal?: AbortSignal;
  /** `reply` answers an update that waits for a yes or no. */
  onUpdate?: (update: Update<N>, reply: (answer: boolean) => void) => void;
}

const SESSION = "session";
const HOST_GONE = { code: "host_gone", message: "Junior Sealed did not answer. Try again, or open it again." };

class CallError extends Error {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(problem.code);
    this.problem = problem;
  }
}

export const problemFrom = (error: unknown): Problem => (error instanceof CallError ? error.problem : HOST_GONE);

/** In a browser, keeps the secret that the one-use link was exchanged for, for this tab and port alone. */
export function adoptSession(): void {
  const handover = document.querySelector<HTMLMetaElement>("meta[name=junior-session]");
  if (handover) sessionStorage.setItem(SESSION, handover.content);
  handover?.remove();
  if (location.search) history.replaceState(null, "", "/");
}

async function* linesOf(body: NonNullable<Response["body"]>): AsyncIterable<Line> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let begun = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const [first = "", ...rest] = piece.value.split("\n");
    const lines = [begun + first, ...rest];
    begun = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}

/**
 * A browser has six connections to the host. If the server hangs, these calls must not take them all, or a draft
 * could not be saved and the app could not be locked. So only two run at a time. `send` and `revoke` never wait here,
 * because the host seals them before it asks the server.
 */
const ASKS_THE_SERVER = new Set<Name>([
  "list",
  "policy",
  "sandbox",
  "retention",
  "receipts",
  "devices",
  "rotating",
  "deviceReport",
  "search",
  "storedRow",
  "start",
  "update",
  "removeRule",
  "delete",
  "export",
  "undo",
  "saveRedline",
  "answerChanges",
  "startTable",
  "continueTable",
]);
const waiting: (() => void)[] = [];
let freeLanes = 2;

async function inLane<T>(work: () => Promise<T>): Promise<T> {
  if (freeLanes > 0) freeLanes--;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  return work().finally(() => (waiting.shift() ?? (() => freeLanes++))());
}

/** Runs one of the host's procedures. All input goes in the body, so no address ever holds content. */
export function call<N extends Name>(name: N, input: Input<N>, options: CallOptions<N> = {}): Promise<Result<N>> {
  return ASKS_THE_SERVER.has(name) ? inLane(() => post(name, input, options)) : post(name, input, options);
}

async function post<N extends Name>(
  name: N,
  input: Input<N>,
  { signal, onUpdate }: CallOptions<N>,
): Promise<Result<N>> {
  const secret = sessionStorage.getItem(SESSION);
  const headers = { "content-type": "application/json", ...(secret && { authorization: `Bearer ${secret}` }) };
  const response = await fetch(`/api/${name}`, {
    method: "POST",
    headers,
    body: JSON.stringify(input),
    signal,
    cache: "no-store",
  });
  if (response.status === 401) throw new CallError({ code: "link_used", message: "Open Junior Sealed again." });
  if (response.status === 413)
    throw new CallError({
      code: "event_too_large",
      message: "That is too long. Save it as a file in the folder, and ask about the file.",
    });
  let last: Exclude<Line, { update: unknown }> = { problem: HOST_GONE };
  // Read to the very end, which frees the connection.
  for await (const line of response.ok && response.body ? linesOf(response.body) : []) {
    signal?.throwIfAborted();
    if ("update" in line) {
      const { ticket = "", update } = line;
      onUpdate?.(update as Update<N>, (answer) => void call("reply", { ticket, answer }).catch(() => {}));
    } else last = line;
  }
  if ("problem" in last) throw new CallError(last.problem);
  return last.result as Result<N>;
}
