export { isOnlineOnly } from "./cloud-files.ts";
export { whenFree, whenFreeSync } from "./held-files.ts";
export { errorCode, makePrivateFolder, probeStorage, storageFault, syncFolder } from "./storage.ts";
