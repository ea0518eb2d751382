import type { PrintedDocument } from "@junior-sealed/documents";
import { compilePattern, findMatches } from "@junior-sealed/documents/text";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { buildSieve, needsOf, passes } from "./sieve.ts";

const documentOf = (text: string): PrintedDocument => ({ format: "text", text, anchors: [], spans: [] });
const sieveOf = (text: string): Uint8Array => buildSieve(documentOf(text));

test("a document without the pattern's words is ruled out", () => {
  const sieve = sieveOf("Neither party is liable for delay.");
  const ruledOut = (pattern: string): boolean => {
    const needs = needsOf(compilePattern(pattern, {}).source);
    return needs !== undefined && !passes(sieve, needs);
  };
  expect(["force majeure", "indemni(ty|fy)", "\\bwarrant|audit.*liable"].filter(ruledOut)).toHaveLength(3);
  expect(["LIABLE FOR", "audit|delay", "audit|\\d", "(audit )?party"].filter(ruledOut)).toEqual([]);
});

test("no document that a pattern matches is ever ruled out", async () => {
  const words = ["rent", "RENT", "re", "nt", "t", "fees", "1234", "A", " ", "é", "e\u0301", "-", "'", "\u212a", "k"];
  const syntax = ["|", "(", ")", "(?:", "(?!", "(?<name>", "?", "*", "+", "{0}", "{0,2}", "{", "[", "]", "[^", "."];
  const escapes = [
    "\\",
    "\\b",
    "\\s",
    "\\w",
    "\\x41",
    "\\u0041",
    "\\101",
    "\\p{L}",
    "\\(",
    "\\|",
    "[[:alpha:]]",
    "(?i)",
  ];
  const from = (units: string[], maxLength: number): fc.Arbitrary<string> =>
    fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength });
  const texts = await fc.sample(from([...words, "\n", "(", "|"], 6), { seed: 5, numRuns: 300 });
  const documents = texts.map(documentOf);
  const sieves = texts.map(sieveOf);
  let sieved = 0;

  await fc.assert(
    fc.property(from([...words, ...words, ...syntax, ...escapes], 6), fc.boolean(), (source, literal) => {
      let pattern: ReturnType<typeof compilePattern>;
      try {
        pattern = compilePattern(source, { literal, ignoreCase: true });
      } catch {
        return true;
      }
      const needs = needsOf(pattern.source);
      if (!needs) return true;
      const matched = sieves.filter((_, index) => findMatches(documents[index], pattern).length > 0);
      sieved += matched.length;
      return matched.every((sieve) => passes(sieve, needs));
    }),
    { seed: 5, numRuns: 10_000 },
  );
  expect(sieved).toBeGreaterThan(10_000);
});
