import { Hono } from "hono";
import { routePath } from "hono/route";
import { describeFailure, RateLimited, refusal } from "./http/failures.ts";
import type { App } from "./http/guards.ts";
import { withOpenApi } from "./http/openapi.ts";
import { mount } from "./http/route.ts";
import { accountRoutes } from "./routes/account.ts";
import { conversationRoutes } from "./routes/conversations.ts";
import { eventRoutes } from "./routes/events.ts";
import { healthRoutes } from "./routes/health.ts";
import { pairingRoutes } from "./routes/pairings.ts";
import { relayRoutes } from "./routes/relay.ts";
import { retentionRoutes } from "./routes/retention.ts";
import { signInRoutes } from "./routes/sign-in.ts";
import type { Services } from "./services.ts";

/** Adds routes that are not part of the public interface, so the OpenAPI document leaves them out. */
export type Routes = (app: App, services: Services) => void;

const ROUTES = [
  healthRoutes,
  signInRoutes,
  accountRoutes,
  pairingRoutes,
  conversationRoutes,
  eventRoutes,
  retentionRoutes,
  relayRoutes,
];

export function createApp(services: Services, more?: Routes): App {
  const { log, meter } = services;
  const app: App = new Hono();

  app.use(async (c, next) => {
    const started = performance.now();
    await next();
    c.res.headers.set("cache-control", "no-store, no-transform");
    const { status } = c.res;
    const failure = c.get("failure");
    const level = status >= 500 || failure?.cause ? "error" : failure ? "info" : "debug";
    // The route's pattern is logged. The path is not, because it is user input.
    const request = { method: c.req.method, route: routePath(c, -1), status };
    const ms = performance.now() - started;
    log[level]({ ...request, ms: Math.round(ms), ...failure }, "request");
    meter.request(request, ms, failure?.code);
  });
  app.notFound((c) => {
    c.set("failure", { code: "route_not_found" });
    return refusal("route_not_found");
  });
  app.onError((error, c) => {
    const failure = describeFailure(error);
    c.set("failure", failure);
    return refusal(failure.code, error instanceof RateLimited ? { "retry-after": `${error.retryAfterSeconds}` } : {});
  });

  mount(app, services.guards, withOpenApi(ROUTES.flatMap((routes) => routes(services))));
  more?.(app, services);
  return app;
}
