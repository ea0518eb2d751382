// LibreOffice, as an independent reader of the files that we write and a real writer of those that we read.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { TestContext } from "vitest";
import { needProgram, scratchFolder, skipOrFail } from "./environment.ts";

const PARTS = { calc: /^\.(csv|fods|xlsx?)$/, impress: /^\.(fodp|pptx)$/ };

/** Linux distributions package Writer, Calc and Impress apart, so `soffice` alone says little. */
function needLibreOffice(context: TestContext, name: string): string {
  const program = needProgram(context, "soffice");
  const part = Object.entries(PARTS).find(([, extensions]) => extensions.test(extname(name)))?.[0] ?? "writer";
  const registry = join(realpathSync(program), "../../share/registry");
  if (existsSync(registry) && !existsSync(join(registry, `${part}.xcd`))) {
    skipOrFail(context, `libreoffice-${part} is not installed`);
  }
  return program;
}

/** Saves files of one kind in `format`, which may name a filter after a colon. Throws when it cannot open one. */
export function convertWithLibreOffice(
  context: TestContext,
  files: Record<string, string | Uint8Array>,
  format: string,
  ...options: string[]
): Buffer[] {
  const names = Object.keys(files);
  const program = needLibreOffice(context, names[0]);
  const cwd = scratchFolder();
  for (const name of names) writeFileSync(join(cwd, name), files[name]);
  const profile = `-env:UserInstallation=${pathToFileURL(join(cwd, "profile"))}`;
  execFileSync(program, [profile, "--headless", ...options, "--convert-to", format, ...names], {
    cwd,
    stdio: "ignore",
  });
  return names.map((name) => readFileSync(join(cwd, name.replace(/\w+$/, format.replace(/:.*/, "")))));
}

/** `source` as LibreOffice saves it in each of the formats. */
export function savedByLibreOffice(context: TestContext, name: string, source: string, formats: string[]): Buffer[] {
  return formats.flatMap((format) => convertWithLibreOffice(context, { [name]: source }, format));
}

/** The text that LibreOffice shows for each DOCX, with the numbers that it works out. */
export function libreOfficeTexts(context: TestContext, files: Uint8Array[]): string[] {
  const named = Object.fromEntries(files.map((bytes, index) => [`${index}.docx`, bytes]));
  // Naming the input filter keeps it from opening a broken file as plain text.
  return convertWithLibreOffice(context, named, "txt:Text (encoded):UTF8", "--infilter=MS Word 2007 XML").map(String);
}
