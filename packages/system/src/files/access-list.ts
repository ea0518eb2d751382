// A file that is saved by renaming is a new file, with its folder's access list. Firms wall off a matter with a list
// of the file's own, so that list has to be carried over.
import { constants } from "node:os";
import { toNamespacedPath } from "node:path";
import extensions from "fs-native-extensions";
import { errno, MACOS_LIBRARY, nativeFunction } from "./native.ts";

export interface OpenFile {
  path: string;
  descriptor: number;
}

/** Gives `to` exactly the access list of `from`. False when the system refuses, and the two lists then differ. */
export function copyAccessList(from: OpenFile, to: OpenFile): boolean {
  if (process.platform === "win32") return copyOnWindows(toNamespacedPath(from.path), toNamespacedPath(to.path));
  if (process.platform === "darwin") return copyOnMacos(from.descriptor, to.descriptor);
  return LINUX_LISTS.every((name) => copyAttribute(name, from.descriptor, to.descriptor));
}

/** Where Linux keeps the list on a local disk, on NFS 4 and on a Windows share, and where Samba keeps its own. */
const LINUX_LISTS = ["system.posix_acl_access", "system.nfs4_acl", "system.cifs_acl", "security.NTACL"];

function readAttribute(descriptor: number, name: string): Buffer | null {
  try {
    return extensions.getAttrSync(descriptor, name);
  } catch (error) {
    if (["ENOTSUP", "ENOSYS"].includes((error as NodeJS.ErrnoException).code ?? "")) return null;
    throw error;
  }
}

function copyAttribute(name: string, from: number, to: number): boolean {
  try {
    const [wanted, inherited] = [readAttribute(from, name), readAttribute(to, name)];
    if (wanted && !inherited?.equals(wanted)) extensions.setAttrSync(to, name, wanted);
    if (inherited && !wanted) extensions.removeAttrSync(to, name);
    return true;
  } catch {
    return false;
  }
}

const getFileSecurity = nativeFunction(
  "advapi32.dll",
  "int __stdcall GetFileSecurityW(str16 path, uint32 parts, void *descriptor, uint32 size, void *needed)",
);
const setFileSecurity = nativeFunction(
  "advapi32.dll",
  "int __stdcall SetFileSecurityW(str16 path, uint32 parts, void *descriptor)",
);
const getLastError = nativeFunction("kernel32.dll", "uint32 __stdcall GetLastError()");
const [OWNER, GROUP, DACL] = [1, 2, 4];
/** ERROR_INVALID_FUNCTION and ERROR_NOT_SUPPORTED, from a drive that has no access lists. */
const NO_LISTS = [1, 50];
/** A list holds at most 64 KiB. */
const LARGEST_DESCRIPTOR_BYTES = 66_000;
const CONTROL_OFFSET = 2;
const [SE_DACL_AUTO_INHERIT_REQ, SE_DACL_AUTO_INHERITED] = [0x100, 0x400];

function readSecurity(path: string, parts: number): Buffer | undefined {
  const [descriptor, size] = [Buffer.alloc(LARGEST_DESCRIPTOR_BYTES), Buffer.alloc(4)];
  if (!getFileSecurity(path, parts, descriptor, descriptor.length, size)) return undefined;
  return descriptor.subarray(0, size.readUInt32LE());
}

function copyOnWindows(from: string, to: string): boolean {
  // Declaring a function resets the last error, so this one is declared first.
  getLastError();
  const wanted = readSecurity(from, DACL);
  if (!wanted) return NO_LISTS.includes(getLastError());
  // Many shares let a user change files but not lists. Their files mostly have the folder's list, which needs no change.
  if (!readSecurity(to, DACL)?.equals(wanted)) {
    // Windows keeps the mark of an inherited list only when it is asked to.
    const control = wanted.readUInt16LE(CONTROL_OFFSET);
    if (control & SE_DACL_AUTO_INHERITED) wanted.writeUInt16LE(control | SE_DACL_AUTO_INHERIT_REQ, CONTROL_OFFSET);
    if (!setFileSecurity(to, DACL, wanted)) return false;
  }
  // Only a privileged user may give a file away, so this is allowed to fail.
  const owner = readSecurity(from, OWNER | GROUP);
  if (owner) setFileSecurity(to, OWNER | GROUP, owner);
  return true;
}

type Pointer = unknown;
const getList = nativeFunction<Pointer>(MACOS_LIBRARY, "void *acl_get_fd(int descriptor)");
const emptyList = nativeFunction<Pointer>(MACOS_LIBRARY, "void *acl_init(int count)");
const setList = nativeFunction(MACOS_LIBRARY, "int acl_set_fd(int descriptor, void *list)");
const freeList = nativeFunction(MACOS_LIBRARY, "int acl_free(void *list)");
const listSize = nativeFunction(MACOS_LIBRARY, "long acl_size(void *list)");
const exportList = nativeFunction(MACOS_LIBRARY, "long acl_copy_ext(void *bytes, void *list, long size)");

function bytesOf(list: Pointer): Buffer {
  const bytes = Buffer.alloc(Number(listSize(list)));
  exportList(bytes, list, bytes.length);
  return bytes;
}

function copyOnMacos(from: number, to: number): boolean {
  const { ENOENT, ENOTSUP, EOPNOTSUPP } = constants.errno;
  const [wanted, inherited] = [from, to].map(
    (descriptor) => getList(descriptor) ?? ([ENOENT, ENOTSUP, EOPNOTSUPP].includes(errno()) ? emptyList(0) : null),
  );
  try {
    if (!wanted || !inherited) return false;
    return bytesOf(wanted).equals(bytesOf(inherited)) || setList(to, wanted) === 0;
  } finally {
    for (const list of [wanted, inherited]) if (list) freeList(list);
  }
}
