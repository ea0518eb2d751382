// Real builds of the released commits, for tests that put an old device or server beside today's.
import type { TestContext } from "vitest";
import { skipOrFail } from "../../support/environment.ts";
import { NEVER_OPTIMISE_WASM } from "../../support/node-flags.ts";
import { type Machine, machine, type TeamServer } from "../../support/product.ts";
import { buildRelease, missingCommit, type Release } from "./build-release.ts";

export { RELEASES } from "./build-release.ts";

/** The command line of the release. The test is skipped in a checkout that lacks its commit. */
export function releasedCommand(context: TestContext, release: Release): string[] {
  const script = buildRelease(release) ?? skipOrFail(context, missingCommit(release));
  return [process.execPath, NEVER_OPTIMISE_WASM, script];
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
