import { type Admin, openAdmin } from "@junior-sealed/server";
import { BY, type Cluster, type Team } from "../../../apps/server/src/test-support/servers.ts";
import { enrolOwner, type Owner } from "../../devices/test-support/owner.ts";

/** Runs an administrator's command with these settings, as a process of its own would. */
export async function asAdmin<T>(
  { env, home }: Pick<Team, "env" | "home">,
  settings: NodeJS.ProcessEnv,
  work: (admin: Admin) => Promise<T>,
): Promise<T> {
  const admin = await openAdmin({ env: { ...env, ...settings }, home });
  return work(admin).finally(admin.close);
}

/** `server erase` with no restore window, so that all that is retired is destroyed. */
export function eraseAtOnce(
  team: Pick<Team, "env" | "home">,
  settings: NodeJS.ProcessEnv = {},
): ReturnType<Admin["erase"]> {
  return asAdmin(team, { JUNIOR_RESTORE_WINDOW: "0s", ...settings }, (admin) => admin.erase(BY));
}

/** A server with these settings on a database of its own, and an account there. */
export async function erasingTeam(cluster: Cluster, env: NodeJS.ProcessEnv): Promise<Owner & { team: Team }> {
  const team = await cluster.team({ env, policy: { requestsPerMinute: 1_000_000 } });
  return { team, ...(await enrolOwner(team.url, await team.admin.invite("counsel@example.com", BY))) };
}
