import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { api } from "./api.ts";
import type { DesktopOptions } from "./options.ts";
import { respond } from "./respond.ts";
import { SECURITY_HEADERS } from "./security-headers.ts";
import { Session } from "./session.ts";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

/** The page, or one of its assets. Nothing else under `folder` has an address. */
async function uiFile(folder: string, path: string): Promise<Response> {
  const name = path === "/" ? "index.html" : /^\/(assets\/[\w-]+\.(?:js|css|svg))$/.exec(path)?.[1];
  const bytes = name && (await readFile(join(folder, name)).catch(() => undefined));
  if (name && bytes)
    return new Response(new Uint8Array(bytes), { headers: { "content-type": `${TYPES[extname(name)]}` } });
  const advice = path === "/" ? "The app's pages are missing. Run `npm run build`, or install the app again." : null;
  return new Response(advice, { status: 404 });
}

const LARGEST_REQUEST = 8 * 1024 * 1024;

export interface DesktopHost {
  fetch(request: Request): Promise<Response>;
  /** Clears the screen, stops running Turns and forgets the keys. */
  lock(): Promise<void>;
  /** Locks for good. The embedded server is the caller's to close. */
  close(): Promise<void>;
}

/** The UI and its API. It trusts whoever can reach it, so mount it on a private scheme or with `serveOnLoopback`. */
export function createDesktopHost(options: DesktopOptions): DesktopHost {
  const uiFolder = options.uiFolder ?? fileURLToPath(new URL("../ui", import.meta.url));
  const session = new Session(options);
  const app = new Hono();

  app.use(async (context, next) => {
    await next();
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) context.res.headers.set(name, value);
  });
  app.post("/api/:name", bodyLimit({ maxSize: LARGEST_REQUEST }), async ({ req }) => {
    const name = req.param("name");
    if (!Object.hasOwn(api, name)) return new Response(null, { status: 404 });
    // No form can send this type, and no other origin's script without asking first.
    if (req.header("content-type") !== "application/json") return new Response(null, { status: 415 });
    const input: unknown = await req.json().catch(() => undefined);
    return respond(api[name as keyof typeof api], input, session, req.raw.signal);
  });
  app.get("*", ({ req }) => uiFile(uiFolder, req.path));
  // Hono's own handler would print the error, which may quote a request.
  app.onError(() => new Response(null, { status: 500 }));

  return {
    fetch: async (request) => app.fetch(request),
    lock: () => session.lock(),
    close: () => session.close(),
  };
}
