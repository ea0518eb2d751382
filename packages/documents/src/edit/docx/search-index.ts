import { lastAtMost } from "../../text/places.ts";
import { fold, type LiveWording, liveLabel } from "./live-wording.ts";

/** Where some text was found. `start` indexes the first wording's text and `end` the last one's. */
export interface WordingMatch {
  wordings: LiveWording[];
  start: number;
  end: number;
  /** It was found in the text that has clause numbers and cell bars, as the printer gives them. */
  hasLabelsAndBars: boolean;
  /** It began with the first wording's clause number. */
  opensWithLabel: boolean;
}

export const MAX_MATCHES = 2000;

/** A document's wording as one folded string, and the way back from a place in it. */
export class SearchIndex {
  readonly text: string;
  readonly #wordings: LiveWording[];
  readonly #hasLabelsAndBars: boolean;
  /** For each wording: where its bar, its label and its own text begin. */
  readonly #places: { bar: number; label: number; words: number }[] = [];

  constructor(wordings: LiveWording[], folded: string[], hasLabelsAndBars: boolean) {
    this.#wordings = wordings;
    this.#hasLabelsAndBars = hasLabelsAndBars;
    let text = " ";
    for (const [index, wording] of wordings.entries()) {
      const bar = text.length;
      if (hasLabelsAndBars && wording !== wording.row[0]) text += "| ";
      const label = text.length;
      if (hasLabelsAndBars && liveLabel(wording.paragraph)) text += `${fold(liveLabel(wording.paragraph))} `;
      this.#places.push({ bar, label, words: text.length });
      if (folded[index]) text += `${folded[index]} `;
    }
    this.text = text;
  }

  /** `sought` is folded. A space at either end of it also matches the edge of a paragraph. */
  find(sought: string): WordingMatch[] {
    const matches: WordingMatch[] = [];
    const lead = sought.length - sought.trimStart().length;
    let at = this.text.indexOf(sought);
    for (; at >= 0 && matches.length < MAX_MATCHES; at = this.text.indexOf(sought, at + 1)) {
      const match = this.#matchAt(at + lead, at + lead + sought.trim().length);
      if (match) matches.push(match);
    }
    return matches;
  }

  wordingAt(position: number): LiveWording | undefined {
    return this.#wordings[this.#indexAt(position)];
  }

  #indexAt(position: number): number {
    return lastAtMost(this.#places, position, ({ bar }) => bar);
  }

  #matchAt(from: number, to: number): WordingMatch | undefined {
    const [first, last] = [this.#indexAt(from), this.#indexAt(to - 1)];
    const [opening, closing] = [this.#places[first], this.#places[last]];
    if (!opening || !closing) return undefined;
    // "1. Fees" is not the end of "11. Fees", nor "1" the start of "1.2".
    if (from > opening.label && from < opening.words) return undefined;
    if (to > closing.label && to < closing.words - 1) return undefined;
    const opensWithBar = from < opening.label;
    const wordings = this.#wordings.slice(opensWithBar ? first - 1 : first, last + 1);
    const head = wordings[0]?.text ?? "";
    return {
      wordings,
      start: opensWithBar ? head.length : unfolded(head, from - opening.words),
      end: unfolded(wordings.at(-1)?.text ?? "", to - closing.words),
      hasLabelsAndBars: this.#hasLabelsAndBars,
      opensWithLabel: !opensWithBar && from < opening.words,
    };
  }
}

/** The index in `text` of an index in its folded form. */
function unfolded(text: string, index: number): number {
  let result = Math.max(index, 0);
  for (const run of text.matchAll(/\s{2,}/g)) if (run.index < result) result += run[0].length - 1;
  return result;
}
