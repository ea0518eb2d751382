import { FULL_REPLY_HEADER, type ModelRequest } from "@junior-sealed/protocol";
import type { Account } from "./account.ts";

/** The one request that carries plaintext to the server, which passes it to the model and keeps none of it. */
export function sendToRelay(account: Account, request: ModelRequest, signal?: AbortSignal): Promise<Response> {
  return account.link.send(
    { method: "POST", path: "/relay", headers: { [FULL_REPLY_HEADER]: "1" }, json: request, signal },
    async (response) => response,
  );
}
