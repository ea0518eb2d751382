/** A piece of a printed line. It reads from left to right, and `y` grows down the page. */
export interface Fragment {
  text: string;
  left: number;
  right: number;
  /** The baseline. */
  y: number;
  /** The font size, which is the unit of every distance that layout compares. */
  size: number;
  /** Its place in the order of drawing. */
  order: number;
}

/** Fragments on one baseline. */
export type Row = Fragment[];

const RIGHT_TO_LEFT = /[\u0590-\u08ff]/g;

/** Raised and lowered text, such as a note's number, stays on its line. */
export function onSameLine(a: Fragment, b: Fragment): boolean {
  const [small, large] = a.size < b.size ? [a.size, b.size] : [b.size, a.size];
  return Math.abs(a.y - b.y) < 0.5 * Math.min(large, 1.8 * small);
}

/** Rows from top to bottom, each from left to right. */
export function toRows(fragments: Fragment[]): Row[] {
  const rows: Row[] = [];
  let lead: Fragment | undefined;
  for (const fragment of fragments.toSorted((a, b) => a.y - b.y)) {
    if (lead && onSameLine(lead, fragment)) {
      rows.at(-1)?.push(fragment);
      if (fragment.size > lead.size) lead = fragment;
    } else {
      rows.push([fragment]);
      lead = fragment;
    }
  }
  return rows.map((row) => row.sort((a, b) => a.left - b.left));
}

/** The words of a row, with a space wherever the page shows a gap. */
export function rowText(row: Row): string {
  const parts: string[] = [];
  let previous: Fragment | undefined;
  for (const fragment of row) {
    if (previous) {
      const em = Math.min(fragment.size, previous.size);
      // Bold is sometimes faked by printing twice.
      if (fragment.text === previous.text && fragment.left - previous.left < 0.15 * em) continue;
      const gap = fragment.left - previous.right;
      // Else $100 with note 2 would read as $1002.
      const isRaised = previous.y - fragment.y > 0.2 * em && /\d$/.test(previous.text) && /^\d/.test(fragment.text);
      if (gap > 0.15 * em || gap < -em || isRaised) parts.push(" ");
    }
    parts.push(fragment.text);
    previous = fragment;
  }
  const text = parts.join("");
  const backwards = (text.match(RIGHT_TO_LEFT)?.length ?? 0) > text.length / 2;
  return (backwards ? parts.reverse().join("") : text).replace(/ {2,}/g, " ").trim();
}

/** The rectangle that fragments cover, from the first baseline to the last. */
export function extent(fragments: Fragment[]): { left: number; right: number; top: number; bottom: number } {
  const box = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const { left, right, y } of fragments) {
    box.left = Math.min(box.left, left);
    box.right = Math.max(box.right, right);
    box.top = Math.min(box.top, y);
    box.bottom = Math.max(box.bottom, y);
  }
  return box;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
}
