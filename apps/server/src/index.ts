// Every command imports this, so the database drivers and the HTTP stack load only when one of these is called.
import type { CopyCheck } from "@junior-sealed/server-store";
import type { Admin, AdminOptions } from "./admin/open-admin.ts";
import type { Listener } from "./http/listen.ts";
import type { ServerOptions } from "./start-server.ts";

export type { Routes } from "./app.ts";
export { type EmbeddedServer, openEmbeddedServer } from "./embedded/embedded-server.ts";
export type { Log } from "./log.ts";
export type { Admin, Listener as Server, ServerOptions };

/** Migrates, records the policy, purges, and then serves. */
export async function startServer(options: ServerOptions): Promise<Listener> {
  return (await import("./start-server.ts")).startServer(options);
}

/** An administrator's commands, on DATABASE_URL or else on the embedded database in `home`. */
export async function openAdmin(options: AdminOptions): Promise<Admin> {
  return (await import("./admin/open-admin.ts")).openAdmin(options);
}

/** An auditor's drill: how many conversation keys the copy at `url` holds, and how many the key store still opens. */
export async function checkErasure(env: NodeJS.ProcessEnv, url: string): Promise<CopyCheck> {
  return (await import("./admin/open-admin.ts")).checkErasure(env, url);
}
