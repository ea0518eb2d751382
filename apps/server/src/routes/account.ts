import {
  accountStateSchema,
  deviceActivitySchema,
  finishRotationRequestSchema,
  finishRotationSchema,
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
import { countParameter, jsonBody, type Route, route } from "../http/route.ts";
import type { Services } from "../services.ts";

export function accountRoutes({ db, policy, model, upkeep }: Services): Route[] {
  return [
    route(
      "GET /v1/account",
      {
        summary: "Read the device log, the caller's wrap, the devices and the policy",
        guard: "anyKey",
        query: { from: countParameter.optional() },
        response: accountStateSchema,
      },
      async ({ caller, query }) => ({
        ...(await readAccount(db, caller, query.from ?? 0)),
        policy,
        relay: model ? { ...model.info, ...toWireName(model.info) } : null,
      }),
    ),

    route(
      "POST /v1/account/log",
      {
        summary: "Append to the device log",
        guard: "anyKey",
        request: jsonBody(logAppendSchema, LIMITS.logAppendBytes),
      },
      async ({ caller, readBody }) => appendLog(db, caller, await readBody()),
    ),

    route(
      "POST /v1/account/rotation/finish",
      {
        summary: "Delete the older keys, once no event needs one",
        guard: "device",
        request: jsonBody(finishRotationRequestSchema),
        response: finishRotationSchema,
      },
      async ({ caller, readBody }) => {
        const outcome = await finishRotation(db, caller, (await readBody()).generation);
        if (outcome !== "unfinished") await upkeep.eraseIfEmbedded();
        if (outcome === "finished") upkeep.vacuumSoon();
        return { complete: outcome !== "unfinished" };
      },
    ),

    route(
      "POST /v1/devices/:id/suspend",
      { summary: "Cut off one of the account's devices", guard: "urgent", path: { id: hashSchema } },
      ({ caller, path }) => suspendOwnDevice(db, caller, path.id),
    ),

    route(
      "GET /v1/devices/:id/activity",
      {
        summary: "List what a device wrote",
        guard: "urgent",
        path: { id: hashSchema },
        response: deviceActivitySchema,
      },
      ({ caller, path }) => readDeviceActivity(db, caller, path.id),
    ),
  ];
}
