import { serverError } from "@junior-sealed/protocol";
import { isWritable } from "@junior-sealed/server-store";
import { z } from "zod";
import { type Route, route } from "../http/route.ts";
import { promptly } from "../promptly.ts";
import type { Services } from "../services.ts";

const okSchema = z.object({ status: z.literal("ok") });
const OK = { status: "ok" } as const;

export function healthRoutes({ db }: Services): Route[] {
  // Anyone may ask, so those who ask together share one query.
  const ready = promptly(() => isWritable(db));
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
