import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { scanForLeaks } from "./index.ts";
import { CONTRACT, folderWith, NAME } from "./test-support/samples.ts";

test("archives that hold too many files between them fail the scan, and are not passed over", async () => {
  const letters = (count: number): Uint8Array =>
    zipSync(Object.fromEntries(Array.from({ length: count }, (_, index) => [`${index}.txt`, strToU8("Noted.")])));
  const parts = Array.from({ length: 21 }, (_, index) => [`${index}.zip`, letters(500)]);
  const documents = folderWith({ [NAME]: CONTRACT, "Bundle.zip": zipSync(Object.fromEntries(parts)) });
  const { ok, findings } = await scanForLeaks({ documents, paths: [folderWith({ log: "started" })] });
  expect(ok).toBe(false);
  expect(findings[0]).toMatchObject({ kind: "not_read", message: expect.stringContaining("too many") });
});
