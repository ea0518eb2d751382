export { isOnlineOnly } from "./cloud-files.ts";
export { whenFree, whenFreeSync } from "./held-files.ts";
export { errorCode, makePrivateFolder, probeStorage, storageFault } from "./storage-faults.ts";
export { syncFolder } from "./sync-folder.ts";
