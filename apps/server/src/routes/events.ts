import {
  appendResultSchema,
  decodeAppend,
  decodeReseal,
  FENCE_HEADER,
  idSchema,
  LIMITS,
  storedRowSchema,
} from "@junior-sealed/protocol";
import { appendEvent, readEvents, readSignedParts, readStoredRow, resealEvents } from "@junior-sealed/server-store";
import { z } from "zod";
import { binary, countParameter, type Route, route } from "../http/route.ts";
import type { Services } from "../services.ts";

const LAST_SEQ = 2 ** 31 - 1;
const range = { from: countParameter.optional(), to: countParameter.optional() };

export function eventRoutes({ db, erasure, policy }: Services): Route[] {
  return [
    route(
      "POST /v1/conversations/:id/events",
      {
        summary: "Append one event",
        guard: "device",
        path: { id: idSchema },
        header: { [FENCE_HEADER]: countParameter.optional() },
        request: {
          content: binary("One framed event, with the Conversation's sealed key if that is new"),
          limit: LIMITS.appendBytes,
          decode: decodeAppend,
        },
        response: appendResultSchema,
      },
      async ({ caller, path, header, readBody }) =>
        appendEvent(db, erasure.keyring, caller, {
          conversationId: path.id,
          fence: header[FENCE_HEADER],
          maxRetentionSeconds: policy.retentionSeconds,
          ...(await readBody()),
        }),
    ),

    route(
      "GET /v1/conversations/:id/events",
      {
        summary: "Read a page of events, up to and not including `to`",
        guard: "device",
        path: { id: idSchema },
        query: { ...range, stale: z.enum(["0", "1"]).optional() },
        response: binary("Framed events"),
      },
      ({ caller: { accountId }, path: { id }, query: { from = 0, to = LAST_SEQ, stale } }) =>
        readEvents(db, { accountId, id }, { from, to, stale: stale === "1" }),
    ),

    route(
      "GET /v1/conversations/:id/chain",
      {
        summary: "Read a page of events without their ciphertext, even after expiry",
        guard: "device",
        path: { id: idSchema },
        query: range,
        response: binary("Framed events"),
      },
      ({ caller: { accountId }, path: { id }, query: { from = 0, to = LAST_SEQ } }) =>
        readSignedParts(db, { accountId, id }, { from, to }),
    ),

    route(
      "GET /v1/conversations/:id/rows/:seq",
      {
        summary: "Read one row as it is stored",
        guard: "device",
        path: { id: idSchema, seq: countParameter },
        response: storedRowSchema,
      },
      ({ caller: { accountId }, path: { id, seq } }) => readStoredRow(db, { accountId, id }, seq),
    ),

    route(
      "POST /v1/conversations/:id/reseal",
      {
        summary: "Replace ciphertext of an older generation",
        guard: "device",
        path: { id: idSchema },
        request: { content: binary("Framed ciphertexts"), limit: LIMITS.resealBytes, decode: decodeReseal },
      },
      async ({ caller, path, readBody }) => resealEvents(db, erasure.keyring, caller, path.id, await readBody()),
    ),
  ];
}
