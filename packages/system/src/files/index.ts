export { isOnlineOnly } from "./cloud-files.ts";
export { whenFree, whenFreeSync } from "./held-files.ts";
export { makePrivateFolder, probeStorage, storageFault } from "./storage-faults.ts";
