import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withoutSecrets } from "@junior-sealed/agent";

/**
 * On Linux every user can read a program's arguments, and so could use the one-use address first. The browser is
 * therefore given a private file that redirects to it.
 */
function pageLeadingTo(url: string): string {
  const folder = mkdtempSync(join(tmpdir(), "junior-sealed-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const page = join(folder, "open.html");
  writeFileSync(page, `<!doctype html><title>Junior Sealed</title><meta http-equiv="refresh" content="0;url=${url}">`, {
    mode: 0o600,
  });
  return page;
}

function opener(url: string): [program: string, ...args: string[]] {
  if (process.platform === "darwin") return ["open", url];
  if (process.platform === "win32") return ["rundll32", "url.dll,FileProtocolHandler", url];
  return ["xdg-open", pageLeadingTo(url)];
}

/** A failure is harmless, as long as the caller has printed the address too. */
export function openInBrowser(url: string): void {
  const [program, ...args] = opener(url);
  const env = withoutSecrets(process.env);
  spawn(program, args, { stdio: "ignore", detached: true, env })
    .on("error", () => {})
    .unref();
}
