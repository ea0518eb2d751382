import {
  type AccountKey,
  type Identity,
  openDeviceName,
  openOlderKey,
  unwrapAccountKey,
} from "@junior-sealed/crypto-envelope/seal";
import type { DeviceLog } from "@junior-sealed/crypto-envelope/verify";
import { type AccountState, serverError } from "@junior-sealed/protocol";

/** The account keys that the server holds for one device, each checked against the log. They are never written down. */
export interface Keyring {
  current: AccountKey;
  /** The current key and every older one that is still in use. */
  all: AccountKey[];
  names: ReadonlyMap<string, string>;
}

/** Names are not signed, and a thief can reseal them, so those in `knownNames` take priority. */
export function openKeyring(
  state: AccountState,
  identity: Identity,
  log: DeviceLog,
  knownNames: Record<string, string> = {},
): Keyring {
  if (!state.wrap) throw serverError("key_missing");
  const current = unwrapAccountKey(state.wrap, identity, log);
  const older = state.olderKeys.map(({ generation, sealed }) => openOlderKey(sealed, generation, current, log));
  const names = new Map(Object.entries(knownNames));
  for (const { id, sealedName } of state.devices) {
    const name = sealedName && log.members.has(id) && !names.has(id) && openDeviceName(sealedName, id, current);
    if (name) names.set(id, name.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, " "));
  }
  return { current, all: [...older, current], names };
}
