import {
  type AccountState,
  finishRotationRequestSchema,
  hashSchema,
  LIMITS,
  logAppendSchema,
  toWireName,
} from "@junior-sealed/protocol";
import {
  appendLog,
  finishRotation,
  readAccount,
  readDeviceActivity,
  suspendOwnDevice,
} from "@junior-sealed/server-store";
import type { App } from "../http/guards.ts";
import { parse, parseOptionalCount, readJson } from "../http/input.ts";
import type { Services } from "../services.ts";

export function accountRoutes(app: App, { db, guards, policy, model, upkeep }: Services): void {
  app.get("/v1/account", guards.anyKey, async (c) => {
    const state = await readAccount(db, c.get("caller"), parseOptionalCount(c.req.query("from")) ?? 0);
    return c.json({
      ...state,
      policy,
      relay: model ? { ...model.info, ...toWireName(model.info) } : null,
    } satisfies AccountState);
  });

  app.post("/v1/account/log", guards.anyKey, async (c) => {
    await appendLog(db, c.get("caller"), await readJson(c, logAppendSchema, LIMITS.logAppendBytes));
    return c.body(null, 204);
  });

  app.post("/v1/account/rotation/finish", guards.device, async (c) => {
    const { generation } = await readJson(c, finishRotationRequestSchema);
    const outcome = await finishRotation(db, c.get("caller"), generation);
    if (outcome !== "unfinished") await upkeep.eraseIfEmbedded();
    if (outcome === "finished") upkeep.vacuumSoon();
    return c.json({ complete: outcome !== "unfinished" });
  });

  app.post("/v1/devices/:id/suspend", guards.urgent, async (c) => {
    await suspendOwnDevice(db, c.get("caller"), parse(hashSchema, c.req.param("id")));
    return c.body(null, 204);
  });

  app.get("/v1/devices/:id/activity", guards.urgent, async (c) =>
    c.json(await readDeviceActivity(db, c.get("caller"), parse(hashSchema, c.req.param("id")))),
  );
}
