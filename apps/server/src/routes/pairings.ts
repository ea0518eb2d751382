import { hashSchema, LIMITS, serverError } from "@junior-sealed/protocol";
import { closePairing, openPairing, readPairingMessage, writePairingMessage } from "@junior-sealed/server-store";
import { z } from "zod";
import { binary, type Route, route } from "../http/route.ts";
import type { Services } from "../services.ts";

const slotPath = { id: hashSchema, slot: z.enum(["0", "1", "2"]).transform(Number).pipe(z.int().min(0).max(2)) };
const MESSAGE = binary("A sealed message");

export function pairingRoutes({ db }: Services): Route[] {
  return [
    route(
      "PUT /v1/pairings/:id",
      { summary: "Open a pairing", guard: "device", path: { id: hashSchema } },
      ({ caller, path }) => openPairing(db, caller, path.id),
    ),

    route(
      "DELETE /v1/pairings/:id",
      { summary: "Close a pairing", guard: "device", path: { id: hashSchema } },
      ({ caller, path }) => closePairing(db, caller, path.id),
    ),

    route(
      "GET /v1/pairings/:id/:slot",
      {
        summary: "Read a pairing message, if it has been written",
        guard: "anonymous",
        path: slotPath,
        response: MESSAGE,
        orEmpty: true,
      },
      ({ path }) => readPairingMessage(db, path.id, path.slot),
    ),

    route(
      "PUT /v1/pairings/:id/:slot",
      {
        summary: "Write a pairing message, once",
        guard: "anonymous",
        path: slotPath,
        request: { content: MESSAGE, limit: LIMITS.pairingMessageBytes, decode: (bytes: Buffer) => bytes },
      },
      async ({ path: { id, slot }, readBody }) => {
        // This throws unless the pairing is open. It comes first, so that a stranger cannot make the server hold megabytes.
        await readPairingMessage(db, id, slot);
        const message = await readBody();
        if (message.length === 0) throw serverError("invalid_request");
        await writePairingMessage(db, id, slot, message);
      },
    ),
  ];
}
