import * as vault from "@junior-sealed/client-vault";

type Bound<F> = F extends (account: vault.Account, ...rest: infer Rest) => infer Result
  ? (...rest: Rest) => Result
  : never;

/** The account's devices and keys. Each is documented where client-vault defines it. */
export interface Devices {
  list: Bound<typeof vault.listDevices>;
  report: Bound<typeof vault.reportOnDevice>;
  pair: Bound<typeof vault.pairDevice>;
  revoke: Bound<typeof vault.revokeDevice>;
  rotate: Bound<typeof vault.rotateKeys>;
  finishRotation: Bound<typeof vault.finishRotation>;
  /** Whether a rotation has started and not finished. */
  rotating(): Promise<boolean>;
  /** By the signed log as this device last saw it. Needs no server. */
  statusInLog(deviceId: string): "live" | "revoked" | "unknown";
  takeRecoveryKey: Bound<typeof vault.takeRecoveryKey>;
  replaceRecoveryKey: Bound<typeof vault.replaceRecoveryKey>;
  acceptRestore: Bound<typeof vault.acceptRestore>;
}

export function devicesOf(account: vault.Account): Devices {
  return {
    list: vault.listDevices.bind(null, account),
    report: vault.reportOnDevice.bind(null, account),
    pair: vault.pairDevice.bind(null, account),
    revoke: vault.revokeDevice.bind(null, account),
    rotate: vault.rotateKeys.bind(null, account),
    finishRotation: vault.finishRotation.bind(null, account),
    rotating: async () => (await account.refresh()).state.rotating,
    statusInLog(id) {
      const member = account.pinnedLog()?.members.get(id);
      return !member ? "unknown" : member.revokedAt === undefined ? "live" : "revoked";
    },
    takeRecoveryKey: vault.takeRecoveryKey.bind(null, account),
    replaceRecoveryKey: vault.replaceRecoveryKey.bind(null, account),
    acceptRestore: vault.acceptRestore.bind(null, account),
  };
}
