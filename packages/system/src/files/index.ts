export { isOnlineOnly } from "./cloud-files.ts";
export { whenFree, whenFreeSync } from "./held-files.ts";
export { probeStorage, storageFault } from "./storage-faults.ts";
