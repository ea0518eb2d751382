import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { TestContext } from "vitest";
import { needProgram, scratchFolder } from "../../../../../../test/support/environment.ts";

/** The text that LibreOffice shows for each file, from one start of it. Throws when it cannot open one. */
export function libreOfficeTexts(context: TestContext, files: Uint8Array[]): string[] {
  const cwd = scratchFolder();
  for (const [index, bytes] of files.entries()) writeFileSync(join(cwd, `${index}.docx`), bytes);
  const names = files.map((_, index) => `${index}.docx`);
  const profile = `-env:UserInstallation=${pathToFileURL(join(cwd, "profile"))}`;
  // Naming the input filter keeps it from opening a broken file as plain text.
  const options = ["--headless", "--infilter=MS Word 2007 XML", "--convert-to", "txt:Text (encoded):UTF8"];
  execFileSync(needProgram(context, "soffice"), [profile, ...options, ...names], { cwd, stdio: "ignore" });
  return names.map((name) => readFileSync(join(cwd, name.replace("docx", "txt")), "utf8"));
}
