import type { Agent, Device, RotationOptions } from "@junior-sealed/agent";
import { idSchema, JuniorError } from "@junior-sealed/protocol";
import { z } from "zod";
import { nothing, type UnlockedCall, unlocked } from "../procedure.ts";

/** `unreadable` and `recoveryKey` each wait for the user's answer. */
export type RotationUpdate = { done: number; total: number } | { unreadable: number } | { recoveryKey: string };

type Rotating = UnlockedCall<RotationUpdate>;

/** A rotation outlives the page that began it, and stops only when the app locks. */
function rotation({ app, emit, confirm }: Rotating): RotationOptions {
  return {
    signal: app.locked,
    onProgress: emit,
    consentToClear: (events) => confirm({ unreadable: events.length }).catch(() => false),
  };
}

function untilSaved({
  confirm,
}: Pick<UnlockedCall<{ recoveryKey: string }>, "confirm">): (key: string) => Promise<void> {
  return async (recoveryKey) => {
    if (!(await confirm({ recoveryKey }))) throw new JuniorError("cancelled", "The recovery key was not saved.");
  };
}

/** Devices that share a name get the start of their id beside it, which each also shows as its own. */
export async function distinctDevices(agent: Agent): Promise<Device[]> {
  const all = await agent.devices.list();
  return all.map((device) =>
    all.some(({ id, name }) => id !== device.id && name === device.name)
      ? { ...device, name: `${device.name} (${device.id.slice(0, 8)})` }
      : device,
  );
}

export const devices = {
  devices: unlocked(nothing, (_, { agent }) => distinctDevices(agent)),

  /** Those that were asked for and are not done. Needs no server. */
  revocations: unlocked(nothing, (_, { app }) => app.revocations.owed()),

  rotating: unlocked(nothing, (_, { agent }) => agent.devices.rotating()),

  deviceReport: unlocked(z.object({ deviceId: z.string() }), async ({ deviceId }, { agent }) => {
    const report = await agent.devices.report(deviceId);
    const paired = (await distinctDevices(agent)).filter(({ id }) => report.paired.some((other) => other.id === id));
    return { ...report, paired };
  }),

  pair: unlocked(nothing, (_, { agent, emit, signal }: UnlockedCall<{ code: string }>) =>
    agent.devices.pair({ onCode: (code) => emit({ code }), signal }),
  ),

  revoke: unlocked(
    z.object({ deviceId: z.string(), name: z.string().default("A device"), keep: z.array(z.string()) }),
    (owed, call: Rotating) => call.app.revocations.revoke(owed, rotation(call)),
  ),

  rotate: unlocked(nothing, (_, call: Rotating) => call.agent.devices.rotate(rotation(call))),

  finishRotation: unlocked(nothing, async (_, call: Rotating) => {
    const result = await call.agent.devices.finishRotation(rotation(call));
    // A revocation may have been waiting only for this.
    if (result.complete) await call.app.revocations.retryAll();
    return result;
  }),

  acceptRestore: unlocked(z.object({ id: idSchema.optional() }), ({ id }, call: Rotating) =>
    call.agent.devices.acceptRestore({ conversationId: id, ...rotation(call) }),
  ),

  /** The vault keeps the key until the user says that it is saved. */
  takeRecoveryKey: unlocked(nothing, (_, call: UnlockedCall<{ recoveryKey: string }>) =>
    call.agent.devices.takeRecoveryKey(untilSaved(call)),
  ),

  replaceRecoveryKey: unlocked(z.object({ oldKey: z.string() }), ({ oldKey }, call: Rotating) =>
    call.agent.devices.replaceRecoveryKey(oldKey, { show: untilSaved(call), ...rotation(call) }),
  ),
};
