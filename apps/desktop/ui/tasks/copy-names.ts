// The names that the app suggests for copies. A new label replaces the earlier ones, so that labels do not pile up.

type Label = "our response" | "to send" | "clean" | "filled" | "redacted";

const EARLIER_LABELS =
  /(?: \((?:redacted, )?(?:our response|to send|clean|filled|redacted)(?: \d{1,2})?\)| - redline(?: \d{1,2})?)*$/i;

function partsOf(path: string): { stem: string; labels: string; extension: string } {
  const extension = /\.\w+$/.exec(path)?.[0] ?? "";
  const name = path.slice(0, path.length - extension.length);
  const at = name.search(EARLIER_LABELS);
  return { stem: name.slice(0, at), labels: name.slice(at), extension };
}

/** A name in the folder that no file has yet, such as `NDA (to send).docx`. It is beside the original where it can be. */
export function copyName(path: string, label: Label, files: string[]): string {
  const { stem, labels, extension } = partsOf(files.includes(path) ? path : path.replace(/.*\//, ""));
  // This one label stays, so that a redacted copy and a whole one are never told apart by a number alone.
  const redacted = /redacted/i.test(labels) && label !== "redacted" ? "redacted, " : "";
  for (let count = 1; ; count++) {
    const name = `${stem} (${redacted}${label}${count > 1 ? ` ${count}` : ""})${extension}`;
    if (!files.some((other) => other.toLowerCase() === name.toLowerCase())) return name;
  }
}

/** It is never called redacted, because a redline also shows the words of the earlier draft. */
export const redlineName = (revised: string): string => `${partsOf(revised).stem} - redline.docx`;
