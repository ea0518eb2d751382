import type { PrintedDocument } from "@junior-sealed/documents";
import { countLineEnds, lineEndAt, markedSlice, placeAt, wholeCharacter } from "@junior-sealed/documents/text";
import { JuniorError } from "@junior-sealed/protocol";
import { z } from "zod";
import { resolveDocument } from "../folder/resolve-path.ts";
import { defineTool, type ToolResult } from "../tool.ts";
import { counted, ROOM } from "./listing.ts";

const args = z.strictObject({
  path: z.string().min(1).describe("Relative to the granted folder."),
  offset: z.int().min(0).optional().describe("The line to start at, counting from 1, as grep reports it."),
  limit: z.int().min(1).optional().describe("The most lines to read. Default: as many as fit."),
  column: z.int().min(1).optional().describe("The character of the first line to start at, for a very long line."),
});

export const readFile = defineTool({
  name: "readFile",
  description:
    "Reads Word, PDF (scans by OCR), RTF, ODT, Excel, slides, email, zips or text, with Word's clause numbers. Square brackets mark " +
    "tracked changes, comments, hidden text and pages. A long document comes in parts. It cannot see pictures, handwriting or signatures.",
  args,
  async run({ path, ...range }, { reader, ...folders }, call) {
    const file = resolveDocument(folders, path);
    const document = await reader.read(file, call);
    const part = partOf(file.path, document, range);
    const inner = document.files?.[0]?.name;
    const advice = inner ? `\n[To read a file inside it, give its path, such as ${file.path}/${inner}]` : "";
    return { ...part, text: part.text + advice, documents: [file.path] };
  },
});

function partOf(
  path: string,
  document: PrintedDocument,
  { offset, limit = Number.POSITIVE_INFINITY, column = 1 }: Omit<z.infer<typeof args>, "path">,
): ToolResult {
  const { text } = document;
  const length = text.endsWith("\n") ? text.length - 1 : text.length;
  const total = countLineEnds(text, { start: 0, end: length }) + 1;
  const first = offset || 1;
  if (first > total) {
    throw new JuniorError("invalid_arguments", `The document has ${counted(total, "line")}. Use a smaller offset.`);
  }
  let lineStart = 0;
  for (let line = 1; line < first; line++) lineStart = lineEndAt(text, lineStart) + 1;
  let end = lineEndAt(text, lineStart);
  if (column > 1 && column > end - lineStart) {
    const size = counted(end - lineStart, "character");
    throw new JuniorError("invalid_arguments", `Line ${first} has ${size}. Use a smaller column.`);
  }

  const start = wholeCharacter(text, lineStart + column - 1);
  const part = (lastLine: number, note: string): ToolResult => {
    const place = start > 0 ? placeAt(document, start) : "";
    const lines = [place && `[This part starts in ${place}.]`, markedSlice(document, { start, end }), note];
    return {
      text: lines.filter(Boolean).join("\n"),
      truncated: end < length,
      details: { path, firstLine: first, lastLine, lines: total },
    };
  };
  if (end - start > ROOM) {
    end = wholeCharacter(text, start + ROOM);
    return part(
      first,
      `[Line ${first} of ${total} goes on. Continue with offset ${first} and column ${end - lineStart + 1}.]`,
    );
  }
  let last = first;
  for (; last < total && last - first + 1 < limit && lineEndAt(text, end + 1) - start <= ROOM; last++) {
    end = lineEndAt(text, end + 1);
  }
  return part(last, last < total ? `[Lines ${first} to ${last} of ${total}. Continue with offset ${last + 1}.]` : "");
}
