import { serverError } from "@junior-sealed/protocol";
import { isWritable } from "@junior-sealed/server-store";
import { z } from "zod";
import { type Route, route } from "../http/route.ts";
import type { Services } from "../services.ts";

const PROBE_MS = 3000;

/**
 * For a probe, which must answer even when the database does not: undefined after three seconds. Callers share the
 * question that is under way, so probes never pile up on a database that is stuck.
 */
export function sharedProbe<T>(ask: () => Promise<T>): () => Promise<T | undefined> {
  let asking: Promise<T> | undefined;
  return () => {
    asking ??= ask().finally(() => {
      asking = undefined;
    });
    const answer = asking;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => resolve(undefined), PROBE_MS);
      answer.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  };
}

const okSchema = z.object({ status: z.literal("ok") });
const OK = { status: "ok" } as const;

export function healthRoutes({ db }: Services): Route[] {
  // Anyone may ask, so those who ask together share one query.
  const ready = sharedProbe(() => isWritable(db));
  return (["/", "/v1/"] as const).flatMap((prefix) => [
    route(`GET ${prefix}healthz`, { summary: "The process answers", guard: "none", response: okSchema }, () => OK),
    route(
      `GET ${prefix}readyz`,
      { summary: "The database answers and takes writes", guard: "none", response: okSchema },
      async () => {
        if (!(await ready())) throw serverError("server_unavailable");
        return OK;
      },
    ),
  ]);
}
