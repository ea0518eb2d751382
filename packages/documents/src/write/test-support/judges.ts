import { execFileSync } from "node:child_process";
import type { TestContext } from "vitest";
import { needProgram } from "../../../../../test/support/environment.ts";
import { libreOfficeTexts } from "../../../../../test/support/libre-office.ts";

/** A DOCX as pandoc reads it. */
export function pandoc(context: TestContext, docx: Uint8Array, ...options: string[]): string {
  return execFileSync(needProgram(context, "pandoc"), ["--from=docx", "--wrap=none", ...options], {
    input: docx,
    encoding: "utf8",
  });
}

/** What the Open XML SDK's validator finds wrong in a DOCX. */
export async function schemaErrors(docx: Uint8Array): Promise<string[]> {
  const { initialize, verifyDeliverable } = await import("docxodus/core");
  await initialize();
  const { findings } = await verifyDeliverable(docx);
  return findings.filter(({ code }) => code.startsWith("openxml")).map(({ message }) => message);
}

/** The lines that LibreOffice shows for a DOCX, with the numbers that it works out. */
export function libreOfficeLines(context: TestContext, docx: Uint8Array): string[] {
  return libreOfficeTexts(context, [docx])[0]
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
