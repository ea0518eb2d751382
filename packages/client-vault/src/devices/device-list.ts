import { randomKey, wrapAccountKey } from "@junior-sealed/crypto-envelope/seal";
import { type DeviceLog, liveDevices, type Member } from "@junior-sealed/crypto-envelope/verify";
import { type DeviceActivity, deviceActivitySchema, JuniorError, serverError } from "@junior-sealed/protocol";
import type { Account } from "../account/account.ts";

export interface Device {
  id: string;
  name: string;
  /** `revoked` comes from the signed log. `suspended` and `lastSeenAt` come from the server, unverified. */
  status: "live" | "suspended" | "revoked";
  current: boolean;
  addedAt: number;
  /** The device that paired it; null for the first device and for one added with the recovery key. */
  pairedBy: string | null;
  lastSeenAt: number | null;
}

const devicesOf = (log: DeviceLog): Member[] => [...log.members.values()].filter(({ role }) => role === "device");

/** Every device that the account has had, oldest first. */
export async function listDevices(account: Account): Promise<Device[]> {
  const { log, keyring, state } = await account.refresh();
  return devicesOf(log).map(({ id, addedBy, addedTime, revokedAt }) => {
    const reported = state.devices.find((device) => device.id === id);
    return {
      id,
      name: keyring.names.get(id) ?? "Unnamed device",
      status: revokedAt !== undefined ? "revoked" : reported?.suspended ? "suspended" : "live",
      current: id === account.identity.id,
      addedAt: addedTime,
      pairedBy: addedBy !== id && log.members.get(addedBy)?.role === "device" ? addedBy : null,
      lastSeenAt: reported?.lastSeenAt ?? null,
    };
  });
}

/** The device whose id starts with what the user typed. */
export function findDeviceId(log: DeviceLog, typed: string): string {
  const prefix = typed.trim().toLowerCase();
  const [match, another] = devicesOf(log).filter(({ id }) => id.startsWith(prefix));
  if (!match) throw serverError("device_not_found");
  if (another || prefix.length < 8)
    throw new JuniorError("invalid_arguments", "Give at least 8 characters of the device's id.");
  return match.id;
}

/** The live devices that a thief holding `lostId` could have added, directly or not, less those in `trusted`. */
export function descendantsOf(log: DeviceLog, lostId: string, trusted: string[]): string[] {
  const suspects = new Set([lostId]);
  // The log is in order of joining, so a device's parent is judged before it is.
  for (const { id, addedBy } of devicesOf(log)) if (suspects.has(addedBy) && !trusted.includes(id)) suspects.add(id);
  // If a device that is above suspicion revoked it, the user has already chosen which of them stay.
  const revokedBy = log.members.get(lostId)?.revokedBy;
  if (revokedBy !== undefined && !suspects.has(revokedBy)) return [];
  return [...suspects].filter((id) => id !== lostId && log.members.get(id)?.revokedAt === undefined);
}

/** The live devices that a new generation can be wrapped to. A key that a thief malformed must not block every rotation. */
export function keepableDevices(log: DeviceLog): string[] {
  const trial = { accountId: log.accountId, generation: log.generation, secret: randomKey<"account">() };
  return liveDevices(log).flatMap(({ id, keys }) => {
    try {
      wrapAccountKey(trial, keys);
      return id;
    } catch {
      return [];
    }
  });
}

/** What to show before revoking a device. */
export interface DeviceReport {
  device: Device;
  /** Revoked with it, unless the user keeps them. */
  paired: Device[];
  wrote: DeviceActivity["conversations"];
}

export async function reportOnDevice(account: Account, typedId: string): Promise<DeviceReport> {
  const devices = await listDevices(account);
  const id = findDeviceId(account.view.log, typedId);
  const device = devices.find((device) => device.id === id);
  if (!device) throw serverError("device_not_found");
  const paired = descendantsOf(account.view.log, id, [account.identity.id]);
  const { conversations } = await account.link.json({ path: `/devices/${id}/activity` }, deviceActivitySchema);
  return { device, paired: devices.filter(({ id }) => paired.includes(id)), wrote: conversations };
}
