import { extractDocument } from "@junior-sealed/documents";
import { expect, test } from "vitest";
import { tableFile } from "./table-file.ts";

test("an answer too long for a workbook's cell says that it was cut short", async () => {
  const cells = [{ answer: "Two years. ".repeat(4000), quotations: [] }];
  const bytes = await tableFile({ questions: ["Term?"], rows: [{ file: "A.docx", cells }] }, "xlsx");
  expect((await extractDocument(bytes, { name: "Table.xlsx" })).text).toContain("[cut short: the rest is in");
});
