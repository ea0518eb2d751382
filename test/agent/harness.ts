// The real agent, in this process, on a real server and PostgreSQL.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type DeviceOptions, openAgent } from "@junior-sealed/agent";
import { openAdmin, startServer } from "@junior-sealed/server";
import { onTestFinished } from "vitest";
import { embedded, TestDevice } from "../devices/test-support/test-device.ts";
import { enrolDevice } from "../operations/test-support/devices.ts";
import { scratchFolder } from "../support/environment.ts";
import type { MockScript } from "../support/mock-provider.ts";
import type { Postgres } from "../support/postgres.ts";
import { PASSPHRASE } from "../support/quick-vault.ts";
import { mockModel } from "../support/suite.ts";

interface Options {
  script?: MockScript;
  policy?: object;
  files?: Record<string, string | Uint8Array>;
  /** More of the device's environment. */
  env?: NodeJS.ProcessEnv;
  /** More of the server's environment. */
  serverEnv?: NodeJS.ProcessEnv;
  /** Gives the model to the server and none to the device. */
  relay?: boolean;
  provider?: "anthropic" | "openai" | "openai-compatible";
}

const silent = { debug() {}, info() {}, error() {} };

export async function setUpAgent(
  postgres: Postgres,
  { script = () => "Done.", policy = {}, files = {}, env, relay, provider, serverEnv: more }: Options = {},
) {
  const model = await mockModel(script, { provider });
  const [home, folder, database] = [scratchFolder(), scratchFolder(), await postgres.createDatabase()];
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  writeFileSync(join(home, "policy.json"), JSON.stringify(policy));
  const serverEnv = {
    DATABASE_URL: database,
    JUNIOR_POLICY: join(home, "policy.json"),
    ...(relay && model.env),
    ...more,
  };
  const server = await startServer({ env: serverEnv, home, port: 0, log: silent });
  onTestFinished(() => server.close());
  const admin = await openAdmin({ env: serverEnv, home });
  onTestFinished(() => admin.close());

  async function enrol(email: string) {
    const { vault } = await enrolDevice(server.url, await admin.invite(email, { by: "test" }));
    const device: DeviceOptions = {
      home: vault.home,
      env: { PATH: process.env.PATH, ...(!relay && model.env), ...env },
      embedded,
      passphrase: PASSPHRASE,
    };
    let { agent } = new TestDevice(vault, device.env);
    onTestFinished(() => agent.close());
    async function restart() {
      await agent.close();
      agent = await openAgent(device);
      return agent;
    }
    return { agent, device, restart };
  }

  return { ...(await enrol("counsel@example.com")), enrol, model, folder, database, serverUrl: server.url };
}

export const typesOf = ({ events }: { events: readonly { type: string }[] }) => events.map(({ type }) => type);
