// Real builds of the released commits, for tests that put an old device or server beside today's.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { TestContext } from "vitest";
import { ROOT } from "../../../scripts/build.js";
import { skipOrFail } from "../../support/environment.ts";
import { NEVER_OPTIMISE_WASM } from "../../support/node-flags.ts";
import { type Machine, machine, type TeamServer } from "../../support/product.ts";

/** Add a line at each release. */
export const RELEASES = [{ version: "0.1.0", commit: "c3e71a1" }];
export type Release = (typeof RELEASES)[number];

/** The command line of the release, built on first use from its own commit and lock file, and kept in `.releases/`. */
export function releasedCommand(context: TestContext, { commit }: Release): string[] {
  const folder = join(ROOT, ".releases", commit);
  if (!existsSync(folder)) {
    const draft = `${folder}-${process.pid}`;
    mkdirSync(draft, { recursive: true });
    const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: draft, stdio: "pipe" });
    try {
      try {
        run("git", "-C", ROOT, "archive", `--output=${join(draft, "source.tar")}`, commit);
      } catch {
        skipOrFail(context, `This checkout lacks the released commit ${commit}. Fetch the whole history.`);
      }
      run("tar", "--extract", "--file", "source.tar");
      run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline");
      run(process.execPath, "scripts/build.js");
      if (!existsSync(folder)) renameSync(draft, folder);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
  return [process.execPath, NEVER_OPTIMISE_WASM, join(folder, "dist/lib/junior-sealed.js")];
}

/** Makes a new account on the server from this computer. */
export async function newAccount(
  server: TeamServer,
  device: Machine,
): Promise<{ deviceId: string; recoveryKey: string }> {
  const { code } = await server.json(["server", "invite", "counsel@example.com"]);
  return device.json(["init", "--server", server.url, "--invite", code]);
}

/** Adds `joining` to the account of `live`, and gives its id. */
export async function pair(server: TeamServer, live: Machine, joining: Machine): Promise<string> {
  const pairing = live.start(["devices", "pair", "--json"]);
  const { code } = await pairing.firstLine();
  const { deviceId } = await joining.json(["init", "--server", server.url, "--pair", code]);
  await pairing.finished;
  return deviceId;
}

export type Device = Machine & { deviceId: string };

/**
 * One account on `server` with two devices: today's, and a released one that it paired. To show that what a new feature
 * writes still opens on the release, do it on `today` and read it on `released`.
 */
export async function mixedAccount(
  context: TestContext,
  release: Release,
  server: TeamServer,
  settings: NodeJS.ProcessEnv = {},
): Promise<{ today: Device; released: Device }> {
  const [today, released] = [await machine(settings), await machine(settings, releasedCommand(context, release))];
  const { deviceId } = await newAccount(server, today);
  return { today: { ...today, deviceId }, released: { ...released, deviceId: await pair(server, today, released) } };
}
