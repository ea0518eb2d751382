// Adding or deleting a clause renumbers others. This brings the cross-references and the table of contents into line,
// as tracked changes inside their fields, and finds the typed references that it cannot safely change.
import { numberForms, shownNumber } from "../../build/cross-references.ts";
import { typedReferences } from "../../check/references.ts";
import { referenceOf } from "../../formats/docx/fields.ts";
import { type Field, liveText, type WordParagraph } from "../../formats/docx/paragraphs.ts";
import { hasMark } from "../../model/query.ts";
import { type Change, diffWords, type Piece } from "../../text/word-diff.ts";
import { LiveWording } from "./live-wording.ts";
import { hasFollower, type Plan, planFor } from "./plan.ts";
import { Planner } from "./planner.ts";
import { replacingFormat } from "./run-formats.ts";

export interface Followed {
  plan: Plan;
  changes: Change[];
  warnings: string[];
}

/** `before` and `after` are every paragraph of the file, and `ownIds` the changes that lead from one to the other. */
export function followClauses(before: WordParagraph[], after: WordParagraph[], ownIds: Set<string>): Followed {
  const follower = new Follower(before, after, ownIds);
  follower.crossReferences();
  follower.contents();
  follower.typedReferences();
  return follower;
}

class Follower implements Followed {
  readonly plan: Plan = new Map();
  readonly changes: Change[] = [];
  readonly warnings: string[] = [];
  readonly #before: WordParagraph[];
  readonly #after: WordParagraph[];
  readonly #ownIds: Set<string>;
  /** What each earlier paragraph has become. */
  readonly #successors = new Map<WordParagraph, WordParagraph>();
  readonly #forms: Map<WordParagraph, string[]>;

  constructor(before: WordParagraph[], after: WordParagraph[], ownIds: Set<string>) {
    this.#before = before;
    this.#after = after;
    this.#ownIds = ownIds;
    const live = (paragraphs: WordParagraph[]): WordParagraph[] =>
      paragraphs.filter(({ endMarks }) => !hasMark(endMarks, "deleted"));
    this.#forms = new Map([...numberForms(live(before)), ...numberForms(live(after))]);
    let index = 0;
    for (const paragraph of after) {
      const old = before[index];
      const hasNewEnd = this.#isOurs(paragraph.endMarks);
      const hasOldWords = paragraph.inlines.some(({ marks }) => !this.#isOurs(marks));
      if (old && !this.#successors.has(old) && (hasOldWords || !hasNewEnd)) this.#successors.set(old, paragraph);
      if (!hasNewEnd) index++;
    }
  }

  /** Whether one of the marks is an insertion of ours. */
  #isOurs(marks: WordParagraph["endMarks"]): boolean {
    return marks.some(({ kind, element }) => kind === "inserted" && this.#ownIds.has(element?.attribute("w:id") ?? ""));
  }

  /** How `shown`, one way of writing the earlier paragraph's number, now reads. Undefined when it never was that. */
  #renumbered(old: WordParagraph, shown: string): string | undefined {
    const now = this.#successors.get(old);
    const [earlier = [], later = []] = [this.#forms.get(old), now && this.#forms.get(now)];
    const position = earlier.indexOf(shownNumber(shown));
    return position < 0 ? undefined : (later[position] ?? later.at((position % 3) - 3));
  }

  crossReferences(): void {
    const targets = new Map(this.#before.flatMap((paragraph) => paragraph.bookmarks.map((name) => [name, paragraph])));
    for (const paragraph of this.#after) {
      const results = new Map<Field, { text: string; offsets: number[] }>();
      let offset = 0;
      for (const { text, field, marks } of paragraph.inlines) {
        if (field && !hasMark(marks, "deleted")) {
          const { text: earlier = "", offsets = [] } = results.get(field) ?? {};
          results.set(field, {
            text: earlier + text,
            offsets: [...offsets, ...Array.from(text, (_, at) => offset + at)],
          });
        }
        offset += text.length;
      }
      const replacements = [...results].flatMap(([{ code }, { text, offsets }]) => {
        const reference = referenceOf(code);
        const target = reference?.showsNumber ? targets.get(reference.bookmark) : undefined;
        const now = target && this.#renumbered(target, text);
        return now && now !== shownNumber(text) ? { offsets, text: now } : [];
      });
      if (replacements.length > 0)
        this.#replace(paragraph, replacements, `${paragraph.place && `${paragraph.place}: `}cross-reference`);
    }
  }

  /** `offsets` are those of the characters that go, or `after` that of the one which the new text follows. */
  #replace(
    paragraph: WordParagraph,
    replacements: { offsets: number[]; text: string; after?: number }[],
    place: string,
  ): void {
    const own = planFor(this.plan, paragraph);
    own.refreshesFields = true;
    const inserted = new Map<number, string>();
    for (const { offsets, text, after = offsets.at(-1) ?? -1 } of replacements) {
      for (const offset of offsets) own.deleted.add(offset);
      const format = replacingFormat(paragraph, offsets.length > 0 ? offsets : [Math.max(after, 0)]);
      if (text) own.additions.push({ kind: "text", offset: after + 1, text, format, replaces: true });
      inserted.set(after, text);
    }
    const planner = new Planner([], (text) => text);
    const { text, offsets } = new LiveWording(paragraph, [], true);
    planner.show("inserted", inserted.get(-1) ?? "");
    for (const [index, offset] of offsets.entries()) {
      planner.show(own.deleted.has(offset) ? "deleted" : "same", text.charAt(index));
      planner.show("inserted", inserted.get(offset) ?? "");
    }
    this.changes.push({ place, pieces: planner.pieces });
  }

  /** Each entry is matched with its heading by their words, which also works where the entries have no links. */
  contents(): void {
    const headings = this.#before.filter(
      (one) => !one.inContents && (one.label || one.outlineLevel !== undefined) && titleOf(one),
    );
    const entries = new Map<WordParagraph, WordParagraph>();
    let next = 0;
    for (const entry of this.#before.filter(({ inContents }) => inContents)) {
      const found = headings.findIndex((heading, index) => index >= next && partsOf(entry, heading));
      const [heading, now] = [headings[found], this.#successors.get(entry)];
      if (!heading || !now || liveText(now) !== liveText(entry)) continue;
      next = found + 1;
      const successor = this.#successors.get(heading);
      if (successor) entries.set(successor, now);
      this.#followHeading(now, heading);
    }
    if (entries.size === 0) return;
    const before = this.changes.length;
    const kindOf = ({ outlineLevel, label, element }: WordParagraph): string =>
      [outlineLevel, label?.list, label?.level, element.child("w:pPr")?.child("w:pStyle")?.attribute("w:val")].join();
    const old = new Set(this.#successors.values());
    let previous: WordParagraph | undefined;
    for (const heading of this.#after) {
      previous = entries.get(heading) ?? previous;
      const model =
        old.has(heading) || !titleOf(heading)
          ? undefined
          : [...entries].find(([listed]) => kindOf(listed) === kindOf(heading))?.[1];
      if (!model) continue;
      const text = [heading.label?.text, titleOf(heading)]
        .filter(Boolean)
        .join(/\s/.exec(liveText(model).trim())?.[0] ?? "\t");
      const fresh = { model, runs: [{ text, format: "" }] };
      if (previous) planFor(this.plan, previous).after.push(fresh);
      else planFor(this.plan, [...entries.values()][0] ?? model).before.push(fresh);
      this.changes.push({ place: "table of contents", pieces: [{ kind: "inserted", text }] });
    }
    if (this.changes.length > before || [...entries.values()].some((entry) => this.plan.has(entry))) {
      this.warnings.push(
        "The table of contents has the new numbers and headings, but only Word can work out its page numbers: select it there and press F9.",
      );
    }
  }

  #followHeading(entry: WordParagraph, heading: WordParagraph): void {
    const now = this.#successors.get(heading);
    const wording = new LiveWording(entry, [], true);
    const { number = "", gap = "", page = "" } = partsOf(entry, heading) ?? {};
    if (!now || !titleOf(now)) {
      // The first entry also holds the start of the field, which must stay.
      const holdsField = entry.element.descendants("w:instrText").some((code) => /\bTOC\b/.test(code.text()));
      this.#replace(entry, [{ offsets: wording.offsets, text: "" }], "table of contents");
      if (!holdsField)
        Object.assign(planFor(this.plan, entry), {
          end: hasFollower(entry) ? "deleted" : "kept",
          refreshesFields: false,
        });
      return;
    }
    const renumbered = number && this.#renumbered(heading, number);
    const wanted = (renumbered ? renumbered + (number.endsWith(".") ? "." : "") : number) + gap + titleOf(now) + page;
    let at = 0;
    const replacements = diffWords(wording.text, wanted).flatMap(({ kind, text }: Piece) => {
      const start = at;
      if (kind !== "inserted") at += text.length;
      if (kind === "deleted") return { offsets: wording.offsets.slice(start, at), text: "" };
      return kind === "inserted" ? { offsets: [], text, after: wording.offsets[at - 1] ?? -1 } : [];
    });
    if (replacements.length > 0) this.#replace(entry, replacements, "table of contents");
  }

  /** A typed number may mean another document's clause, so it is reported and never changed. */
  typedReferences(): void {
    const byNumber = new Map<string, WordParagraph[]>();
    for (const old of this.#before) {
      for (const form of new Set(this.#forms.get(old)?.slice(-3)))
        byNumber.set(form, [...(byNumber.get(form) ?? []), old]);
    }
    const position = new Map(this.#before.map((old, index) => [old, index]));
    for (const [old, paragraph] of this.#successors) {
      if (paragraph.inContents) continue;
      // What we have just typed is taken to mean the new numbers.
      const typed = paragraph.inlines
        .map(({ text, field, marks }) => (hasMark(marks, "deleted") ? "" : field || this.#isOurs(marks) ? "\0" : text))
        .join("");
      for (const { kind, number } of typedReferences(typed).filter(({ isAttachment }) => !isAttachment)) {
        const clause = [number, number.replace(/\(.*/, "")].find((candidate) => byNumber.has(candidate)) ?? "";
        // Where a schedule starts its numbers again, the nearest clause with the number is the likeliest.
        const distance = (other: WordParagraph): number =>
          Math.abs((position.get(other) ?? 0) - (position.get(old) ?? 0));
        const [target] = (byNumber.get(clause) ?? []).toSorted((a, b) => distance(a) - distance(b));
        const now = target && this.#renumbered(target, clause);
        if (!target || now === clause) continue;
        const fate = now ? `is now ${now}${number.slice(clause.length)}` : "has been deleted";
        this.warnings.push(
          `${paragraph.place || "Unnumbered text"} refers to ${kind} ${number} in typed text, which was not changed. That clause ${fate}.`,
        );
      }
    }
  }
}

function titleOf(paragraph: WordParagraph): string {
  return liveText(paragraph).replace(/\s+/g, " ").trim();
}

function partsOf(
  entry: WordParagraph,
  heading: WordParagraph,
): { number: string; gap: string; page: string } | undefined {
  const [, named = "", page = ""] = /^(.*?)((?:\t[\divxlc-]*)?)$/s.exec(liveText(entry).trim()) ?? [];
  const title = titleOf(heading);
  if (!named.replace(/\s/g, " ").endsWith(title)) return undefined;
  const lead = named.slice(0, named.length - title.length);
  const number = lead.trimEnd();
  return number.length <= 20 && (!number || heading.label)
    ? { number, gap: lead.slice(number.length), page }
    : undefined;
}
