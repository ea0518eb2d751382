import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { TestContext } from "vitest";
import { needTestData } from "../../../../../../test/support/environment.ts";

/** The corpus's Word files that open without a password. */
export function corpusFiles(context: TestContext, kind: "contracts" | "formats"): { name: string; bytes: Buffer }[] {
  const folder = needTestData(context, "corpus", kind);
  return readdirSync(folder)
    .filter((name) => name.endsWith(".docx") && name !== "locked.docx")
    .sort()
    .map((name) => ({ name, bytes: readFileSync(join(folder, name)) }));
}
