import { type Problem, problemOf } from "@junior-sealed/agent";
import { JuniorError } from "@junior-sealed/protocol";
import type { Procedure } from "./procedure.ts";
import { lockedError, type Session } from "./session.ts";

/** One line of a response. An update with a `ticket` waits for the `reply` procedure. */
export type Line = { update: unknown; ticket?: string } | { result: unknown } | { problem: Problem };

/** Runs a procedure, as a stream of JSON lines: its updates, and then its result or its problem. */
export function respond(procedure: Procedure, input: unknown, session: Session, hungUp: AbortSignal): Response {
  const ended = new AbortController();
  const { signal } = ended;
  hungUp.addEventListener("abort", () => ended.abort(), { signal });

  function start(stream: ReadableStreamDefaultController<Uint8Array>): void {
    const write = (line: Line): void => {
      if (!signal.aborted) stream.enqueue(Buffer.from(`${JSON.stringify(line)}\n`));
    };
    const finish = (line: Line): void => {
      write(line);
      if (!signal.aborted) stream.close();
      ended.abort();
    };
    async function run(): Promise<unknown> {
      await session.started;
      signal.throwIfAborted();
      // Once the app has locked, not even an answer that was already on its way reaches the page.
      if (procedure.needsVault)
        session
          .unlockedApp()
          .locked.addEventListener("abort", () => finish({ problem: problemOf(lockedError()) }), { signal });
      const parsed = procedure.input.safeParse(input);
      if (!parsed.success) throw new JuniorError("invalid_arguments", "That is not valid. Check it and try again.");
      return procedure.run(parsed.data, {
        session,
        signal,
        emit: (update) => write({ update }),
        confirm: (update) => session.questions.ask((ticket) => write({ update, ticket }), signal),
      });
    }
    run().then(
      (result) => finish({ result: result ?? null }),
      async (error) => {
        finish({ problem: problemOf(error) });
        await session.noticeFailure(error);
      },
    );
  }

  const body = new ReadableStream({ start, cancel: () => ended.abort() });
  return new Response(body, { headers: { "content-type": "application/x-ndjson" } });
}
