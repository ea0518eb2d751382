// Three messages through the server's mailbox, each sealed under the code, which the server never sees:
//   0  new to old: its public keys and name
//   1  old to new: the log entry that would add it, and the old device's pins
//   2  new to old: its countersignature
// The account key is wrapped only after that, with the entry, so nobody holds it without being in the log.
import {
  countersign,
  draftEntry,
  keysForNewDevice,
  newPairingCode,
  type PairingChannel,
  pairingChannel,
  signEntry,
} from "@junior-sealed/crypto-envelope/seal";
import { keyIdOf, liveDevices, parseEntry, verifyDeviceLog } from "@junior-sealed/crypto-envelope/verify";
import { hasCode, idSchema, JuniorError, LIMITS, publicKeysSchema, signatureSchema } from "@junior-sealed/protocol";
import { z } from "zod";
import type { Account } from "../account/account.ts";
import { type Call, pause, readBytes } from "../account/transport.ts";
import { GoneConversations } from "../conversations/gone.ts";
import { Pins, pinSchema } from "../conversations/pins.ts";
import type { Vault } from "../vault/vault.ts";
import { auditPinSchema } from "../vault/vault-file.ts";
import { type EnrolOptions, enrol } from "./enrol.ts";

/** A person takes a while to type the code, but the other device answers at once: polls start quick and slow down. */
const POLL_MS = { first: 20, slowest: 300 };

const helloSchema = z.object({ keys: publicKeysSchema, name: z.string() });
const offerSchema = z.object({
  body: z.string(),
  pins: z.array(pinSchema.strip()),
  audit: auditPinSchema.nullable(),
  /** The Conversations whose loss the user has accepted. The first release sends none. */
  lost: z.array(idSchema).default([]),
});
const consentSchema = z.object({ countersignature: signatureSchema });

const failed = (cause: string): JuniorError =>
  new JuniorError("pairing_failed", `Pairing failed: ${cause}. No device was added. Show a new code and try again.`);

interface Mailbox {
  put(slot: number, message: unknown): Promise<void>;
  take<T>(slot: number, schema: z.ZodType<T>): Promise<T>;
  /** Waits a moment, and rejects once the code's ten minutes are over, whatever the server says. */
  wait(): Promise<void>;
}

function mailbox(channel: PairingChannel, send: (call: Call) => Promise<Uint8Array>, signal?: AbortSignal): Mailbox {
  const deadline = Date.now() + LIMITS.pairingSeconds * 1000;
  const pathOf = (slot: number): string => `/pairings/${channel.id}/${slot}`;
  let interval = POLL_MS.first;
  async function wait(): Promise<void> {
    await pause(interval, signal);
    interval = Math.min(POLL_MS.slowest, interval * 1.5);
    if (Date.now() > deadline) throw failed("the code expired");
  }
  return {
    wait,
    async put(slot, message) {
      const bytes = channel.seal(slot, Buffer.from(JSON.stringify(message)));
      await send({ method: "PUT", path: pathOf(slot), bytes, signal });
      interval = POLL_MS.first;
    },
    async take(slot, schema) {
      for (;;) {
        await wait();
        const sealed = await send({ path: pathOf(slot), signal });
        if (sealed.length === 0) continue;
        const opened = channel.open(slot, sealed);
        const message = opened && schema.safeParse(JSON.parse(Buffer.from(opened).toString()));
        if (!message?.success) throw failed("a message did not come from the holder of the code");
        return message.data;
      }
    },
  };
}

/** On a live device: shows a code, waits for the new device, and adds it. */
export async function pairDevice(
  account: Account,
  { onCode, signal }: { onCode: (code: string) => void; signal?: AbortSignal },
): Promise<{ deviceId: string; name: string }> {
  // A device that is lost while it still holds the recovery key could never be cut off.
  if (account.vault.read()?.unseenRecoveryKey) {
    throw new JuniorError("recovery_key_unseen", "Your recovery key has not been saved yet.", "save-recovery-key");
  }
  if (liveDevices((await account.refresh()).log).length >= LIMITS.liveDevices) {
    throw failed(`an account can have ${LIMITS.liveDevices} devices, so revoke one first`);
  }
  const code = newPairingCode();
  const channel = pairingChannel(code);
  const path = `/pairings/${channel.id}`;
  await account.link.bytes({ method: "PUT", path });
  try {
    onCode(code);
    const box = mailbox(channel, (call) => account.link.bytes(call), signal);
    const hello = await box.take(0, helloSchema);
    const { log, keyring } = await account.refresh();
    const body = draftEntry(log, account.identity.id, { kind: "add", device: hello.keys });
    const [pins, { lost }] = [await new Pins(account.vault).all(), await new GoneConversations(account.vault).all()];
    await box.put(1, { body, pins, audit: account.vault.read()?.audit ?? null, lost });
    const entry = signEntry(body, account.identity, [(await box.take(2, consentSchema)).countersignature]);
    const deviceId = keyIdOf(hello.keys);
    const extended = verifyDeviceLog([entry], log);
    const keys = keysForNewDevice(extended, deviceId, hello.name, keyring.current);
    await account.appendToLog({ entries: [entry], keys }, extended);
    return { deviceId, name: account.view.keyring.names.get(deviceId) ?? "" };
  } finally {
    await account.link.bytes({ method: "DELETE", path, signal: AbortSignal.timeout(2000) }).catch(() => {});
  }
}

/** On the new device: joins with the code that a live device shows. */
export async function enrolByPairing(
  vault: Vault,
  { code, signal, ...options }: EnrolOptions & { code: string; signal?: AbortSignal },
): Promise<Account> {
  const channel = pairingChannel(code);
  return enrol(vault, options, async (device, save, transport) => {
    const send = (call: Call): Promise<Uint8Array> => transport.send(call, readBytes);
    const box = mailbox(channel, send, signal);
    await box.put(0, { keys: device.publicKeys, name: options.deviceName });
    const { body, pins, audit, lost } = await box.take(1, offerSchema);
    const { action } = parseEntry(body);
    if (action.kind !== "add" || keyIdOf(action.device) !== device.id)
      throw failed("the code was used by another device");
    const account = await save({ pins, audit });
    for (const id of lost) await new GoneConversations(vault).acceptLoss(id);
    await box.put(2, { countersignature: countersign(body, device) });
    for (;;) {
      await box.wait();
      // The other device closes the mailbox when it is done, so look there first and at the log second.
      const closed = await send({ path: `/pairings/${channel.id}/2`, signal }).then(
        () => false,
        (error) => (hasCode(error, "pairing_not_found") ? true : Promise.reject(error)),
      );
      try {
        await account.refresh();
        return account;
      } catch (error) {
        if (!hasCode(error, "not_set_up")) throw error;
        if (closed) throw failed("the other device stopped before it finished");
      }
    }
  });
}
