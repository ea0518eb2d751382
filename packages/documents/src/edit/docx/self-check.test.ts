import { expect, test } from "vitest";
import type { WordParagraph } from "../../formats/docx/paragraphs.ts";
import { paragraph, run, tracked, wordFile } from "../../formats/docx/test-support/word-file.ts";
import { type Plan, planFor } from "./plan.ts";
import { isFaithful } from "./self-check.ts";
import { partOf } from "./test-support/editing.ts";
import { paragraphsOf } from "./test-support/random-edits.ts";

const theirs = tracked("ins", "Seller", " days");
const deleted = tracked("del", "Us", "30");
const inserted = tracked("ins", "Us", "45");

test.each([
  ["the planned change", deleted + inserted + theirs, true],
  ["an untracked deletion", inserted + theirs, false],
  ["an untracked insertion", deleted + run("45") + theirs, false],
  ["other words than planned", deleted + tracked("ins", "Us", "54") + theirs, false],
  ["the loss of someone else's change", deleted + inserted + run(" days"), false],
])("the check before saving judges %s", (_, written, passes) => {
  const before = paragraphsOf(wordFile(paragraph(run("30") + theirs)));
  const plan: Plan = new Map();
  const own = planFor(plan, before[0] as WordParagraph);
  own.deleted.add(0).add(1);
  own.additions.push({ kind: "text", offset: 2, text: "45", format: "", replaces: true });
  const after = wordFile(paragraph(written));
  const ownIds = [...partOf(after).matchAll(/w:id="(\d+)" w:author="Us"/g)].map(([, id = ""]) => id);
  expect(isFaithful(before, paragraphsOf(after), plan, new Set(ownIds))).toBe(passes);
});
