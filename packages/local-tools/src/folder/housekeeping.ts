/** The file by which Word, Excel or LibreOffice claims a document that it has open. */
export function isOwnerFile(name: string): boolean {
  return /^(?:~\$|\.~lock\..*#$)/.test(name);
}

/** An editor's owner file, or what a file manager leaves behind. None is a document. */
export function isHousekeeping(name: string): boolean {
  return isOwnerFile(name) || [".DS_Store", "Thumbs.db", "desktop.ini"].includes(name);
}
