import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { needTestData } from "../../../../../test/support/environment.ts";
import { extract } from "../../test-support/samples.ts";

const lettersOf = (text) => text.toLowerCase().replace(/[^a-z\d]/g, "");

test("the clauses that lawyers labelled in real contracts stand whole, and live", {
  timeout: 1_200_000,
}, async (context) => {
  const { contracts } = JSON.parse(readFileSync(needTestData(context, "cuad", "labels.json"), "utf8"));
  const broken = [];
  const marked = [];
  let count = 0;
  for (const { file, labels } of contracts) {
    const { text, spans } = await extract(readFileSync(needTestData(context, "cuad", "contracts", file)));
    const letters = lettersOf(text.replace(/^\[page \d+.*\]$/gm, ""));
    const clauses = Object.values(labels).flat().map(lettersOf);
    count += clauses.length;
    broken.push(...clauses.filter((clause) => !letters.includes(clause)).map(() => file));
    // None of these filings shows struck or hidden words.
    const aside = spans.filter(({ kind }) => kind === "hidden" || kind === "deleted");
    marked.push(...aside.filter(({ start, end }) => lettersOf(text.slice(start, end))).map(() => file));
  }
  expect(count).toBeGreaterThan(1000);
  expect(1 - broken.length / count, `Broken in ${broken}`).toBeGreaterThanOrEqual(0.998);
  expect(marked).toEqual([]);
});
