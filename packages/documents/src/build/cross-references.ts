// The clause numbers that cross-references show.
import type { ListLabel } from "../model/document.ts";

/**
 * The ways in which a cross-reference may show each paragraph's number: alone, as `(a)`, and with more and more of the
 * numbers above it, as `4.1(a)`. Each comes with its words and without, as `Article IV` and `IV`. The same position
 * in the list is the same way of showing it, also after the numbers have changed.
 */
export function numberForms<Numbered extends { label?: ListLabel | undefined }>(
  paragraphs: Numbered[],
): Map<Numbered, string[]> {
  const forms = new Map<Numbered, string[]>();
  const above = new Map<string, (string | undefined)[]>();
  for (const paragraph of paragraphs) {
    const { label } = paragraph;
    if (!label || label.format === "bullet") continue;
    const levels = (above.get(label.list) ?? []).slice(0, label.level);
    levels[label.level] = label.text;
    above.set(label.list, levels);
    const own: string[] = [];
    let text = "";
    for (let level = label.level; level >= 0; level--) {
      const number = levels[level] ?? "";
      text = number + text;
      const full = text.replace(/\.$/, "");
      own.push(full, full.replace(/\.(?=\()/g, ""), full.replace(/^\p{L}{3,}\.?\s+/u, "").replace(/\.(?=\()/g, ""));
      // A number such as 4.1 already shows the levels above it.
      level -= Math.max((number.replace(/^\p{L}{3,}\.?\s+/u, "").match(/[\p{L}\d]+/gu)?.length ?? 1) - 1, 0);
    }
    forms.set(paragraph, own);
  }
  return forms;
}

/** A number as a cross-reference shows it, without the direction marks and fixed spaces that Word adds. */
export function shownNumber(text: string): string {
  return text
    .replace(/[\u200e\u200f]/g, "")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/\.$/, "");
}
