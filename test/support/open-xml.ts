// The Open XML SDK's validator as a program. Unlike the copy inside the redline engine, it also judges workbooks.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { TestContext } from "vitest";
import { findProgram, needProgram, scratchFolder } from "./environment.ts";

const INSTALLED = join(import.meta.dirname, "../../.toolchain-ooxml/node_modules/.bin/ooxml-validator");

/** What is wrong in a DOCX or an XLSX. Places are left out, since a change moves the faults that were already there. */
export function openXmlErrors(context: TestContext, path: string): string[] {
  const program = findProgram(INSTALLED) ?? needProgram(context, "ooxml-validator");
  const { stdout, stderr, status } = spawnSync(program, [path], { encoding: "utf8", maxBuffer: 2 ** 28 });
  if (status !== 0 && status !== 1) throw new Error(`The validator did not run: ${stderr}`);
  return JSON.parse(stdout).errors.map(({ description }) => description);
}

export function errorsInBytes(context: TestContext, name: string, bytes: Uint8Array): string[] {
  const path = join(scratchFolder(), name);
  writeFileSync(path, bytes);
  return openXmlErrors(context, path);
}
