import { hostname } from "node:os";
import {
  type Agent,
  createAccount,
  type DeviceOptions,
  pairWithCode,
  passphraseProblem,
  recoverWithKey,
} from "@junior-sealed/agent";
import { hasCode, JuniorError } from "@junior-sealed/protocol";
import { z } from "zod";
import { anyTime, type Call, nothing, unlocked } from "../procedure.ts";
import type { Session, Stage } from "../session.ts";
import { distinctDevices } from "./devices.ts";

export interface SessionView {
  stage: Stage;
  managedServer?: string;
  computerName: string;
  /** What the shell does in place of the page. */
  native: { folders: boolean; links: boolean };
}

type SignOnPrompt = { verificationUrl: string; userCode: string };

const setUpSchema = z.object({
  way: z.enum(["alone", "invitation", "sign-on", "pairing", "recovery"]),
  server: z.string().default(""),
  /** The invitation, the pairing code or the recovery key. */
  code: z.string().default(""),
  deviceName: z.string().optional(),
  passphrase: z.string().optional(),
});

/** Refuses a passphrase that a person should not choose. */
export function checkNewPassphrase(passphrase: string | undefined): void {
  const problem = passphrase === undefined ? undefined : passphraseProblem(passphrase);
  if (problem) throw new JuniorError("invalid_arguments", problem);
}

function enrol(device: DeviceOptions, input: z.output<typeof setUpSchema>, call: Call<SignOnPrompt>): Promise<Agent> {
  const { way, deviceName } = input;
  const { signal, emit } = call;
  const managed = call.session.options.managed?.serverUrl;
  const [server, code] = [managed ?? input.server.trim(), input.code.trim()];
  if (way === "recovery")
    return recoverWithKey(device, { server: server || undefined, deviceName, recoveryKey: code, askForModel: true });
  if (way === "pairing") return pairWithCode(device, { server, deviceName, code, signal });
  if (way === "invitation") return createAccount(device, { server, deviceName, invite: code });
  if (way === "sign-on") return createAccount(device, { server, deviceName, signOn: { onPrompt: emit, signal } });
  if (managed)
    throw new JuniorError("policy_forbids", "Your organisation has set this app to use its server. Join your team.");
  return createAccount(device, { deviceName });
}

/** Someone who works alone has one computer, so any other device is the vault that they could not open. */
async function retireEarlierDevices(session: Session): Promise<void> {
  const { agent, revocations } = session.unlockedApp();
  if (agent.identity().serverUrl !== null) return;
  for (const { id, name, current, status } of await distinctDevices(agent)) {
    // One that fails stays in sight, and is tried again.
    if (!current && status !== "revoked") await revocations.revoke({ deviceId: id, name, keep: [] }).catch(() => {});
  }
}

export const session = {
  watchSession: anyTime(nothing, (_, { session, emit, signal }: Call<SessionView>) => {
    const { managed, shell } = session.options;
    const native = { folders: Boolean(shell?.chooseFolder), links: Boolean(shell?.openLink) };
    const fixed = { managedServer: managed?.serverUrl, computerName: hostname(), native };
    return session.changes.watch(signal, () => emit({ stage: session.stage, ...fixed }));
  }),

  setUp: anyTime(setUpSchema, async (input, call: Call<SignOnPrompt>) => {
    checkNewPassphrase(input.passphrase);
    await call.session.setUp((device) => enrol(device, input, call), input.passphrase);
    if (input.way === "recovery") await retireEarlierDevices(call.session);
  }),

  startAfresh: unlocked(nothing, async (_, { agent, session }) => {
    const isKnown = await agent.policy().then(
      () => true,
      (error) => (hasCode(error, "device_unknown") ? false : Promise.reject(error)),
    );
    if (isKnown) throw new JuniorError("already_set_up", "The server knows this device again, so nothing was changed.");
    await session.startAfresh();
  }),

  finishFirstRun: unlocked(nothing, async (_, { session }) => session.finishFirstRun()),

  unlock: anyTime(z.object({ passphrase: z.string().optional() }), ({ passphrase }, { session }) =>
    session.unlock(passphrase),
  ),

  lock: anyTime(nothing, (_, { session }) => session.lock()),

  touch: anyTime(nothing, async (_, { session }) => session.touch()),

  reply: unlocked(z.object({ ticket: z.string(), answer: z.boolean() }), async ({ ticket, answer }, { session }) =>
    session.questions.reply(ticket, answer),
  ),
};
