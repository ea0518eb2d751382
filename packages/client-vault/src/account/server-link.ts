import { type Identity, signChallenge } from "@junior-sealed/crypto-envelope/seal";
import {
  challengeSchema,
  hasCode,
  idSchema,
  type SignedEntry,
  serverError,
  tokenSchema,
} from "@junior-sealed/protocol";
import type { z } from "zod";
import { type Call, type Reader, readBytes, readJson, type Transport } from "./transport.ts";

/** How the key's holder handles a sign-in that is refused. */
interface Refusals {
  /** Gets the log that the server offers as proof of a revocation. It is not yet verified. */
  onRevoked?(entries: SignedEntry[]): Promise<void>;
  /** The error for a key that the server does not know. */
  unknown?(): Error;
}

/** Requests in the name of one key, which signs in as needed. */
export class ServerLink {
  readonly #transport: Transport;
  readonly #identity: Identity;
  readonly #refusals: Refusals;
  #token: Promise<string> | undefined;

  constructor(transport: Transport, identity: Identity, refusals: Refusals = {}) {
    this.#transport = transport;
    this.#identity = identity;
    this.#refusals = refusals;
  }

  json<T>(call: Call, schema: z.ZodType<T>): Promise<T> {
    return this.send(call, readJson(schema));
  }

  bytes(call: Call): Promise<Uint8Array> {
    return this.send(call, readBytes);
  }

  async send<T>(call: Call, read: Reader<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      this.#token ??= this.#signIn();
      const token = this.#token;
      try {
        const headers = { ...call.headers, authorization: `Bearer ${await token}` };
        return await this.#transport.send({ ...call, headers }, read);
      } catch (error) {
        const refused = hasCode(error, "unauthorized");
        const signedIn = await token.then(Boolean, () => false);
        if ((refused || !signedIn) && this.#token === token) this.#token = undefined;
        if (!refused || attempt === 3) throw error;
      }
    }
  }

  async #signIn(): Promise<string> {
    const keyId = this.#identity.id;
    const { challenge } = await this.#transport.send(
      { method: "POST", path: "/challenges", json: { keyId } },
      readJson(challengeSchema),
    );
    const signature = signChallenge(this.#identity, challenge);
    const answer = await this.#transport
      .send({ method: "POST", path: "/tokens", json: { keyId, challenge, signature } }, readJson(tokenSchema))
      .catch((error) => {
        throw (hasCode(error, "device_unknown") && this.#refusals.unknown?.()) || error;
      });
    if (answer.status === "live") return answer.token;
    await this.#refusals.onRevoked?.(answer.entries);
    throw serverError("device_revoked");
  }
}

/** What a user typed as an id could be anything, even a question, so it must not reach a URL or a file name. */
export function checkConversationId(id: string): void {
  if (!idSchema.safeParse(id).success) throw serverError("conversation_not_found");
}
