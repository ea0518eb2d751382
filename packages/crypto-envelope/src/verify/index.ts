// All that can be checked without a secret. The server and the auditor import this entry and never `/seal`.
export {
  type DeviceLog,
  entryHashOf,
  liveDevices,
  type Member,
  parseEntry,
  verifyDeviceLog,
} from "./device-log.ts";
export { fromBase64, fromHex, toBase64, toHex } from "./encoding.ts";
export { tampered, upgradeNeeded } from "./failures.ts";
export { checkEventHash, isEventSignedBy, NO_PREVIOUS, parseAnyHeader, parseHeader } from "./header.ts";
export { isCiphertextLength } from "./padding.ts";
export { challengeMessage, deletionMessage, isSignedBy, keyIdOf } from "./signatures.ts";
export * from "./transparency/index.ts";
