import { toNamespacedPath } from "node:path";
import { MACOS_LIBRARY, nativeFunction } from "./native.ts";

const getFileAttributes = nativeFunction("kernel32.dll", "uint32 __stdcall GetFileAttributesW(str16 path)");
const INVALID_FILE_ATTRIBUTES = 0xffffffff;
/** FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS, _RECALL_ON_OPEN and _OFFLINE. A deduplicated file has none of them. */
const STORED_ELSEWHERE = 0x400000 | 0x40000 | 0x1000;

const getAttributeList = nativeFunction(
  MACOS_LIBRARY,
  "int getattrlist(str path, void *wanted, void *result, size_t size, uint32 options)",
);
/** A `struct attrlist` with its five groups, which asks for ATTR_CMN_FLAGS alone. */
const WANT_FLAGS = Uint32Array.of(5, 0x40000, 0, 0, 0, 0);
const SF_DATALESS = 0x40000000;

/** Whether the system marks the file as one that a read would download. Linux has no such mark. */
export function isOnlineOnly(path: string): boolean {
  if (process.platform === "win32") {
    const attributes = getFileAttributes(toNamespacedPath(path));
    return attributes !== INVALID_FILE_ATTRIBUTES && (attributes & STORED_ELSEWHERE) !== 0;
  }
  if (process.platform !== "darwin") return false;
  const result = new Uint32Array(2);
  if (getAttributeList(path, WANT_FLAGS, result, result.byteLength, 0) !== 0) return false;
  const [, flags = 0] = result;
  return (flags & SF_DATALESS) !== 0;
}
