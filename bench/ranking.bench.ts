// How often `searchPassages` puts a clause that lawyers labelled among a contract's top three passages.
//
// Each of CUAD's questions is asked once of the whole folder, with three passages a file. A question counts for each
// contract that has a clause labelled for it. A passage holds a clause when they share 50 lower-case letters and digits
// in a row, or all of a shorter clause.
import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { createToolbox } from "@junior-sealed/local-tools";
import { TOOL_DETAILS } from "@junior-sealed/protocol";
import { memoryStore } from "../packages/local-tools/src/test-support/memory-store.ts";
import type { Figure } from "./measure.ts";

const SHARED_LETTERS = 50;

interface Labels {
  questions: Record<string, string>;
  contracts: { file: string; labels: Record<string, string[] | undefined> }[];
}

function holds(passage: string, clause: string): boolean {
  const [within = "", wanted = ""] = [passage, clause].map((text) => text.toLowerCase().replace(/[^a-z\d]/g, ""));
  const starts = Array.from({ length: Math.max(wanted.length - SHARED_LETTERS + 1, 1) }, (_, at) => at);
  return starts.some((at) => within.includes(wanted.slice(at, at + SHARED_LETTERS)));
}

export default async function* ranking(): AsyncIterable<Figure> {
  if (!process.env.JUNIOR_TEST_DATA) {
    console.log("  skipped: JUNIOR_TEST_DATA does not name the folder that holds cuad/");
    return;
  }
  const folder = realpathSync(join(process.env.JUNIOR_TEST_DATA, "cuad"));
  const { questions, contracts }: Labels = JSON.parse(readFileSync(join(folder, "labels.json"), "utf8"));
  const root = join(folder, "contracts");
  const toolbox = createToolbox({ root, mode: "read-only", author: "", cache: memoryStore(), undo: memoryStore() });
  let [asked, answered] = [0, 0];
  for (const [kind, query] of Object.entries(questions)) {
    const { details } = await toolbox.run("searchPassages", { query, perFile: 3, limit: 1000 });
    const { passages } = TOOL_DETAILS.searchPassages.parse(details);
    for (const { file, labels } of contracts) {
      const clauses = labels[kind] ?? [];
      if (clauses.length === 0) continue;
      asked++;
      if (passages.some(({ path, text }) => path === file && clauses.some((clause) => holds(text, clause)))) answered++;
    }
  }
  yield {
    name: "a labelled clause is among a contract's top three passages",
    value: (100 * answered) / asked,
    unit: "%",
    atLeast: 87,
    detail: `${answered} of ${asked}`,
  };
}
