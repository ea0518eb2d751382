import { refusal } from "../../errors.ts";
import type { WordParagraph } from "../../formats/docx/paragraphs.ts";
import { alignLines, type Pair } from "./align.ts";
import type { LiveWording } from "./live-wording.ts";
import { newClause, withoutOwnNumber } from "./new-clauses.ts";
import { planFor, textOf } from "./plan.ts";
import type { Planner } from "./planner.ts";
import { changedLength, joinedText, type Replacement, replacementsFor } from "./replacements.ts";
import { runsLike } from "./run-formats.ts";
import type { Rewrite } from "./wanted-rows.ts";

/** Splitting or joining paragraphs must spare this much retyping to be preferred to adding and removing whole ones. */
const REFLOW_GAIN = 0.6;

/** Plans the tracked changes that make the rows of `rewrite` read as wanted. */
export function planRewrite(planner: Planner, rewrite: Rewrite): void {
  const { rows, wanted, isTypographic } = rewrite;
  const cellsFor = (row: LiveWording[] = [], cells: string[] = []): (string | undefined)[] =>
    row.map(({ paragraph }, index) =>
      row.length === cells.length ? withoutOwnNumber(cells[index] ?? "", paragraph) : undefined,
    );
  const pairs = alignLines(
    rows.map(joinedText),
    wanted.map((cells) => cells.join("\n")),
    (old, now) => !cellsFor(rows[old], wanted[now]).includes(undefined),
  );
  const steps = pairs.map(({ old, now }: Pair) => {
    const [row, cells] = [rows[old ?? -1], wanted[now ?? -1]];
    const changes =
      row &&
      cells &&
      cellsFor(row, cells).map((text, index) =>
        replacementsFor(row.slice(index, index + 1), text ?? "", isTypographic),
      );
    const cost = changes ? changedLength(changes.flat()) : (cells?.join("") ?? joinedText(row ?? [])).length;
    return { row, cells, changes, cost };
  });

  const reflow = reflowOf(rewrite);
  if (reflow && changedLength(reflow) < REFLOW_GAIN * steps.reduce((total, { cost }) => total + cost, 0)) {
    planner.replace(rows.flat(), reflow);
    return;
  }
  let kept: LiveWording[] | undefined;
  for (const [index, { row, cells, changes }] of steps.entries()) {
    // Each line but the first shows the break before it; a first line that comes or goes shows the one after it.
    const kind = changes ? "same" : row ? "deleted" : "inserted";
    if (kept) planner.show(kind, "\n");
    if (row && changes) {
      for (const [column, replacements] of changes.entries()) {
        if (column > 0) planner.show("same", " | ");
        planner.replace(row.slice(column, column + 1), replacements);
      }
      kept = row;
    } else if (row) removeRow(planner, row);
    else if (cells)
      addRow(
        planner,
        cells,
        kept ?? steps.find((step) => step.changes)?.row ?? rows[0] ?? [],
        kept ? "after" : "before",
      );
    if (!kept && index < steps.length - 1) planner.show(kind, "\n");
  }
}

/** The change as one run of words in which a paragraph's end is a word like any other. */
function reflowOf({ rows, wanted, isTypographic }: Rewrite): Replacement[] | undefined {
  const isProse = [...rows, ...wanted].every((row) => row.length === 1);
  if (!isProse || wanted.length === 0 || rows.length + wanted.length < 3) return undefined;
  const wordings = rows.flat();
  const lines = wanted.map(([text = ""]) => {
    const readings = wordings.map(({ paragraph }) => withoutOwnNumber(text, paragraph));
    return readings.find((reading) => reading !== undefined && reading !== text) ?? readings.find(Boolean);
  });
  return lines.includes(undefined) ? undefined : replacementsFor(wordings, lines.join("\n"), isTypographic);
}

function paragraphsOfRow(planner: Planner, { cell, part }: WordParagraph): WordParagraph[] {
  const [start, end] = [cell?.row.start ?? 0, cell?.row.end ?? 0];
  return planner.paragraphs.filter(
    (other) => other.part === part && other.element.start > start && other.element.end < end,
  );
}

function unevenRow(): Error {
  return refusal(
    "It would add or remove a table's cell, or part of a row. Keep each | in place, or give the whole row.",
  );
}

function removeRow(planner: Planner, row: LiveWording[]): void {
  planner.show("deleted", row.map(({ text }) => text).join(" | "));
  const [first, second] = row;
  if (first && !second) planner.remove(first.paragraph);
  if (!second) return;
  const paragraphs = paragraphsOfRow(planner, second.paragraph);
  const isGiven = (paragraph: WordParagraph): boolean => row.some((wording) => wording.paragraph === paragraph);
  if (
    !paragraphs[0] ||
    paragraphs.some((paragraph) => !isGiven(paragraph) && paragraph.inlines.some(({ text }) => text.trim()))
  )
    throw unevenRow();
  for (const paragraph of paragraphs) planner.remove(paragraph, true);
  planFor(planner.plan, paragraphs[0]).deletesRow = true;
}

function addRow(planner: Planner, typed: string[], beside: LiveWording[], side: "before" | "after"): void {
  const cells = typed.map((text) => planner.quote(text, ""));
  const neighbour = beside.at(side === "after" ? -1 : 0)?.paragraph;
  if (neighbour && cells.length === 1) {
    const paragraph = newClause(cells[0] ?? "", neighbour, planner.paragraphs);
    planFor(planner.plan, neighbour)[side].push(paragraph);
    planner.show("inserted", textOf(paragraph).trim());
    return;
  }
  const inRow = beside[1]?.paragraph;
  const models = inRow ? paragraphsOfRow(planner, inRow).filter(({ cell }) => cell?.row === inRow.cell?.row) : [];
  if (!models[0] || models.length !== cells.length || models.some(({ parent }) => parent.name !== "w:tc"))
    throw unevenRow();
  const row = models.map((model, index) => {
    const text = cells[index] ?? "";
    return { model, runs: runsLike(model, withoutOwnNumber(text, model) ?? text) };
  });
  planFor(planner.plan, models[0])[side === "after" ? "rowsAfter" : "rowsBefore"].push(row);
  planner.show("inserted", row.map(textOf).join(" | "));
}
