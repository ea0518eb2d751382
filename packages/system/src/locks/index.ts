export { holderOf, tryLock, withLock } from "./file-lock.ts";
export { announcingDelay, onLongWait, startWaiting } from "./waiting.ts";
