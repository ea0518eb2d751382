import { expect, test } from "vitest";
import { decodeReading, encodeReading } from "./cache-record.ts";

test.for([
  ["an empty document", { document: { format: "text", text: "", anchors: [], spans: [] } }],
  ["a failure", { failure: { code: "file_damaged", message: "a.pdf is damaged." } }],
  [
    "a document whose places and marks have different properties",
    {
      document: {
        format: "pdf",
        text: "“Fees” | are [deleted by Ann: not] due",
        anchors: [
          { offset: 0, label: "" },
          { offset: 9, label: "page 2", page: 2, clause: "4.1" },
          { offset: 13, label: "page 3", page: 3 },
        ],
        spans: [
          { start: 6, end: 9, kind: "markup", isBar: true },
          { start: 30, end: 33, kind: "deleted", author: "Ann" },
          { start: 33, end: 34, kind: "markup" },
        ],
        gaps: ["page 4 is a scan"],
      },
    },
  ],
])("%s comes back from the cache unchanged", ([, value]) => {
  expect(decodeReading(encodeReading({ stamp: "1", value }))).toStrictEqual({ stamp: "1", value });
});
