import { timingSafeEqual } from "node:crypto";
import { confirmClockSchema, idSchema, serverError } from "@junior-sealed/protocol";
import { confirmClock } from "@junior-sealed/server-store";
import { z } from "zod";
import { perform } from "../admin/operations.ts";
import type { Routes } from "../app.ts";
import { operatorError } from "../http/failures.ts";
import { parse, readJson } from "../http/input.ts";
import { ownershipProof } from "./ownership.ts";

const callSchema = z.strictObject({ operation: z.string(), input: z.unknown() });

/** The routes that the owner of the embedded database serves to its user's other processes, on a private address. */
export function ownerRoutes(secret: string): Routes {
  // Compared as digests, so that the lengths are equal.
  const digest = (header: string): Buffer => Buffer.from(ownershipProof(secret, header));
  return (app, services) => {
    app.get("/owner/proof/:nonce", (c) => c.text(ownershipProof(secret, parse(idSchema, c.req.param("nonce")))));

    // Whoever uses the embedded server is its administrator too. On a team server, this is `server clock confirm`.
    app.post("/v1/clock/confirm", services.guards.device, async (c) => {
      await confirmClock(services.db, { ...(await readJson(c, confirmClockSchema)), by: null });
      return c.body(null, 204);
    });

    app.post("/owner/admin", async (c) => {
      if (!timingSafeEqual(digest(c.req.header("authorization") ?? ""), digest(`Bearer ${secret}`)))
        throw serverError("unauthorized");
      const { operation, input } = await readJson(c, callSchema);
      try {
        return c.json({ result: await perform(services, operation, input) });
      } catch (error) {
        const { code, message } = operatorError(error);
        return c.json({ error: { code, message } }, 409);
      }
    });
  };
}
