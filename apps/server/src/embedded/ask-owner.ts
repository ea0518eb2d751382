import { type ErrorCode, JuniorError, type Problem } from "@junior-sealed/protocol";
import { type Owner, watchOwner } from "./ownership.ts";

/** Has the owner of the embedded database perform an administrator's operation. */
export async function askOwner(owner: Omit<Owner, "policy">, operation: string, input: unknown): Promise<unknown> {
  let answer: { result?: unknown; error?: Problem & { code: ErrorCode } };
  const done = new AbortController();
  try {
    const asking = fetch(`${owner.url}/owner/admin`, {
      method: "POST",
      headers: { authorization: `Bearer ${owner.secret}` },
      body: JSON.stringify({ operation, input }),
      signal: done.signal,
    });
    answer = await Promise.race([asking.then((response) => response.json()), watchOwner(owner, done.signal)]);
  } catch (error) {
    if (error instanceof JuniorError) throw error;
    throw new JuniorError(
      "server_unreachable",
      "The process that held the database ended before it answered. Check whether the command took effect, and run it again.",
    );
  } finally {
    done.abort();
  }
  if (answer.error) throw JuniorError.from(answer.error);
  return answer.result;
}
