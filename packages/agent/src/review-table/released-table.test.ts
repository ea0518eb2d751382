import type { Quotation } from "@junior-sealed/protocol";
import type { TranscriptItem } from "@junior-sealed/replay";
import { expect, test } from "vitest";
import { cellsOf, releasedTableIn } from "./released-table.ts";

const at = { seq: 0, deviceId: "", time: 0 };
const user = (text: string): TranscriptItem => ({ ...at, kind: "user", text });
const reply = (text: string): TranscriptItem => ({ ...at, kind: "assistant", text, model: "", quotations: [] });
const answers = (items: TranscriptItem[]): unknown =>
  releasedTableIn(items)?.rows.map(({ cells }) => cells.map((cell) => cell?.answer));

/** As the first release wrote it, with its instructions shortened. */
const rowMessage = (file: string, startsTable: boolean): string =>
  `Review table row: "${file}"\n\n1. Term?\n2. Cap?\n\nRead that whole file.${startsTable ? '\n\nThe table\'s contracts:\n- "A.docx"\n- "B.docx"' : ""}`;

test.each([
  "## 1\nTwo years.\n## 2\nNone.",
  "Here:\n### 1. Term?\nTwo years.\n\n---\n### 2. Cap?\n**None.**",
  "**1.** Two years.\n**Question 2** None.",
  "## 2\nNone.\n## 1\nTwo years.",
])("the answers are found in %j", (text) =>
  expect(cellsOf({ text, quotations: [] }, 3).map((cell) => cell?.answer)).toEqual(["Two years.", "None.", undefined]),
);

test("each quotation stays with its own question, and a bold figure starts no new one", () => {
  const text = '## 1\n**2 years** from signing.\n> "lasts for two years" (A.docx)\n## 2\n> too short';
  const start = text.indexOf("lasts");
  const quotation: Quotation = { text: "lasts for two years", start, end: start + 19, found: true };
  expect(cellsOf({ text, quotations: [quotation] }, 2)).toEqual([
    { answer: "2 years from signing.", quotations: [quotation] },
    { answer: "too short", quotations: [] },
  ]);
});

test("a reply that was cut short, or that answers a later question, fills no cell", () => {
  const stopped: TranscriptItem = { ...at, kind: "notice", text: "Stopped.", code: "cancelled" };
  const items = [
    user(rowMessage("A.docx", true)),
    reply("## 1\nTwo years."),
    user("And the parties?"),
    reply("## 2\nNot a cell."),
    user(rowMessage("B.docx", false)),
    reply("## 1\nEUR 18"),
    stopped,
  ];
  expect(answers(items)).toEqual([
    ["Two years.", undefined],
    [undefined, undefined],
  ]);
  expect(answers([...items, reply("## 1\nEUR 18,400")])).toEqual([
    ["Two years.", undefined],
    ["EUR 18,400", undefined],
  ]);
});

test("only the user's own well-formed message starts a table", () => {
  expect(releasedTableIn([reply(rowMessage("A.docx", true)), user("Review table row: what is one?")])).toBeUndefined();
});
