// Hands a document to its own program, or shows it in its folder. Whatever is handed over may be run, so only a few
// kinds of document are, by the name that they really have on the disk and by their first bytes.

import { spawn } from "node:child_process";
import { open } from "node:fs/promises";
import { dirname, extname } from "node:path";
import { pathToFileURL } from "node:url";
import { withoutSecrets } from "@junior-sealed/agent";
import { JuniorError } from "@junior-sealed/protocol";
import type { DesktopOptions } from "./options.ts";

/** A zip, a compound file (which a password makes of any Office file), or RTF. */
const OFFICE = ["PK\x03\x04", "\xd0\xcf\x11\xe0", "{\\rtf"];
const WORD = { program: "Word", starts: OFFICE };
const EXCEL = { program: "Excel", starts: OFFICE };
const KINDS = new Map([
  [".docx", WORD],
  [".doc", WORD],
  [".rtf", WORD],
  [".odt", WORD],
  [".xlsx", EXCEL],
  [".xls", EXCEL],
  [".pptx", { program: "PowerPoint", starts: OFFICE }],
  [".pdf", { program: "PDF viewer", starts: ["%PDF-"] }],
]);
/** An opener that is still running by then has started the program, and waits for it. */
const OPENER_WAIT_MS = 3000;

/** The program that would open this file. Undefined when it is not a kind that may be opened. */
export const programFor = (real: string): string | undefined => KINDS.get(extname(real).toLowerCase())?.program;

async function isDocument(real: string): Promise<boolean> {
  const kind = KINDS.get(extname(real).toLowerCase());
  if (!kind) return false;
  const file = await open(real);
  const { buffer } = await file.read(Buffer.alloc(8)).finally(() => file.close());
  return kind.starts.some((start) => buffer.toString("latin1").startsWith(start));
}

function opener(real: string, how: "open" | "reveal"): [program: string, ...args: string[]] {
  if (process.platform === "darwin") return how === "open" ? ["open", real] : ["open", "-R", real];
  const path = how === "open" ? real : dirname(real);
  if (process.platform === "linux") return ["xdg-open", path];
  // The last slash keeps Windows from taking a program of the same name for the folder.
  return ["rundll32", "url.dll,FileProtocolHandler", `${pathToFileURL(path).href}${how === "open" ? "" : "/"}`];
}

/** `file` must have been resolved inside the granted folder. */
export async function openOutside(
  { real, isInner }: { real: string; isInner: boolean },
  how: "open" | "reveal",
  { shell, env }: Pick<DesktopOptions, "shell" | "env">,
): Promise<void> {
  if (how === "open" && (isInner || !(await isDocument(real)))) {
    throw new JuniorError(
      "unsupported_format",
      "This is not a Word, Excel, PowerPoint or PDF file of its own, so it was not opened. Try Show in folder.",
    );
  }
  if (shell?.openFile) return shell.openFile(real, how);
  const [program, ...args] = opener(real, how);
  const child = spawn(program, args, { stdio: "ignore", detached: true, env: withoutSecrets(env) });
  child.unref();
  const hasOpened = await new Promise<boolean>((resolve) => {
    child.on("error", () => resolve(false)).on("exit", (code) => resolve(code === 0));
    setTimeout(resolve, OPENER_WAIT_MS, true).unref();
  });
  if (!hasOpened) throw new JuniorError("tool_failed", "No program on this computer opened it.");
}
