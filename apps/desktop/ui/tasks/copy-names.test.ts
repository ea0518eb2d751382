import { expect, test } from "vitest";
import { copyName, redlineName } from "./copy-names.ts";

test("a copy of a copy has one label, and replaces no file", () => {
  const files = ["Deals/NDA.docx"];
  for (const label of ["our response", "to send", "clean", "clean", "clean", "our response"] as const)
    files.push(copyName(files.at(-1), label, files));
  expect(files.slice(1)).toEqual([
    "Deals/NDA (our response).docx",
    "Deals/NDA (to send).docx",
    "Deals/NDA (clean).docx",
    "Deals/NDA (clean 2).docx",
    "Deals/NDA (clean 3).docx",
    "Deals/NDA (our response 2).docx",
  ]);
});

test.for([
  ["NDA (our response) (clean) - redline 2.docx", "NDA (to send).docx"],
  ["NDA (Clean).docx", "NDA (to send).docx"],
  ["NDA (Acme) (clean room).docx", "NDA (Acme) (clean room) (to send).docx"],
  ["NDA (clean 2025).docx", "NDA (clean 2025) (to send).docx"],
  ["Deals (clean)/NDA v1.2.docx", "Deals (clean)/NDA v1.2 (to send).docx"],
  ["NDA (redacted 2).docx", "NDA (redacted, to send).docx"],
  ["NDA (redacted, clean).docx", "NDA (redacted, to send).docx"],
])("%s is prepared to send as %s", ([path, name]) => {
  expect(copyName(path, "to send", [path])).toBe(name);
});

test("a template from the library is filled in the folder", () => {
  expect(copyName("library:/Forms/NDA.docx", "filled", [])).toBe("NDA (filled).docx");
});

test("a redline is named after its draft alone, and never passes for a clean or a redacted copy", () => {
  for (const path of ["NDA.pdf", "NDA (clean).docx", "NDA (redacted).docx", "NDA - redline.docx"])
    expect(redlineName(path)).toBe("NDA - redline.docx");
});
