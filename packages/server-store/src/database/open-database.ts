import { migrate } from "../migrate.ts";
import { guardAgainstLeaps } from "../retention/clock.ts";
import type { Connection } from "./database.ts";

/** PostgreSQL at a URL, or PGlite in a folder, brought up to this release. Only the driver in use is loaded. */
export async function openDatabase(place: { url: string } | { folder: string }): Promise<Connection> {
  const connection =
    "url" in place ? await connectOnly(place.url) : await (await import("./pglite.ts")).openPglite(place.folder);
  try {
    await migrate(connection.db);
    if ("folder" in place) await guardAgainstLeaps(connection.db);
    return connection;
  } catch (error) {
    await connection.close();
    throw error;
  }
}

/** PostgreSQL at a URL, exactly as it is. */
export async function connectOnly(url: string): Promise<Connection> {
  return (await import("./postgres.ts")).connectPostgres(url);
}
