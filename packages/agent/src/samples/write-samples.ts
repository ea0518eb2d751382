import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { MUTUAL_NDA, PLAYBOOK, SERVICES_AGREEMENT, TRACKED_BY_SUPPLIER, UNTRACKED_BY_SUPPLIER } from "./contracts.ts";

/** Writes the fictional sample contracts into `folder` and returns their names. A file that is already there is kept. */
export async function writeSamples(folder: string): Promise<string[]> {
  const { markdownToDocx } = await import("@junior-sealed/documents/write");
  const { editDocx } = await import("@junior-sealed/documents/edit");
  const theirs = "Services Agreement - supplier's draft.docx";
  const quietlyChanged = markdownToDocx(
    SERVICES_AGREEMENT.replace(UNTRACKED_BY_SUPPLIER.from, UNTRACKED_BY_SUPPLIER.to),
  );
  const tracking = { name: theirs, author: "Supplier's counsel", date: new Date("2026-03-19T10:00:00Z") };
  const files = {
    "Mutual NDA.docx": markdownToDocx(MUTUAL_NDA),
    "Playbook.docx": markdownToDocx(PLAYBOOK),
    "Services Agreement - our draft.docx": markdownToDocx(SERVICES_AGREEMENT),
    [theirs]: editDocx(quietlyChanged, TRACKED_BY_SUPPLIER, tracking).bytes,
  };
  await mkdir(folder, { recursive: true });
  for (const [name, bytes] of Object.entries(files)) {
    await writeFile(join(folder, name), bytes, { flag: "wx" }).catch((error) => {
      if (error.code !== "EEXIST") throw error;
    });
  }
  return Object.keys(files);
}
