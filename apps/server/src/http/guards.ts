import type { HttpBindings } from "@hono/node-server";
import { type Policy, serverError } from "@junior-sealed/protocol";
import { authenticator, type Caller, type Database } from "@junior-sealed/server-store";
import type { Hono, MiddlewareHandler } from "hono";
import type { Failure } from "./failures.ts";
import { createRateLimit } from "./rate-limit.ts";

export interface AppEnv {
  Bindings: Partial<HttpBindings> | undefined;
  Variables: { caller: Caller; failure?: Failure };
}
export type App = Hono<AppEnv>;

const ANONYMOUS_PER_MINUTE = 6000;
const SIGN_ONS_PER_MINUTE = 120;

/** Who may call a route, and which limit the call counts against. Every route under /v1 has one. */
export interface Guards {
  /** A device's token. */
  device: MiddlewareHandler<AppEnv>;
  /** A device's token, counted by itself: a thief who uses up the account's limit can still be suspended. */
  urgent: MiddlewareHandler<AppEnv>;
  /** The same, and a recovery key's token too. */
  anyKey: MiddlewareHandler<AppEnv>;
  anonymous: MiddlewareHandler<AppEnv>;
  /** No token, and a tighter limit, since each call reaches the identity provider. */
  signOn: MiddlewareHandler<AppEnv>;
}

const TOKEN_GUARDS = ["device", "urgent", "anyKey"] as const;
export type TokenGuard = (typeof TOKEN_GUARDS)[number];

export const needsToken = (guard: string): boolean => TOKEN_GUARDS.some((name) => name === guard);

export function createGuards(db: Database, { requestsPerMinute }: Policy): Guards {
  const authenticate = authenticator(db);
  const count = createRateLimit(db);

  function withToken(countedBy: "accountId" | "keyId", roles: Caller["role"][]): MiddlewareHandler<AppEnv> {
    return async (c, next) => {
      const token = /^Bearer ([\w.-]{1,400})$/i.exec(c.req.header("authorization") ?? "")?.[1];
      if (!token) throw serverError("unauthorized");
      const caller = await authenticate(token);
      if (!roles.includes(caller.role)) throw serverError("unauthorized");
      c.set("caller", caller);
      await count(`requests ${caller[countedBy]}`, requestsPerMinute);
      await next();
    };
  }

  function byAddress(name: string, perMinute: number): MiddlewareHandler<AppEnv> {
    return async (c, next) => {
      await count(`${name} ${c.env?.incoming?.socket.remoteAddress}`, perMinute);
      await next();
    };
  }

  return {
    device: withToken("accountId", ["device"]),
    urgent: withToken("keyId", ["device"]),
    anyKey: withToken("keyId", ["device", "recovery"]),
    anonymous: byAddress("anonymous", ANONYMOUS_PER_MINUTE),
    signOn: byAddress("sign-on", SIGN_ONS_PER_MINUTE),
  };
}
