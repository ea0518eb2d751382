import type { FormValue } from "./annotations.ts";
import type { PdfPage } from "./pdfjs.ts";
import { readingOrder } from "./reading-order.ts";
import { type Fragment, median } from "./rows.ts";

/** Stands on both sides of our own words within a line. It is a noncharacter, and is taken out of page text. */
export const MARKUP_FENCE = "\ufdd0";

const INVISIBLE = /[\u00ad\u200b\u2060\ufeff\ufdd0]/g;
const SYMBOL_BULLETS = /[\uf0a7\uf0b7]/g;
const ANGLE_STEP = Math.PI / 18;

/** The printed lines of a page in reading order, with each form value where it stands. */
export async function pageLines(page: PdfPage, values: FormValue[]): Promise<string[]> {
  // Each direction is laid out alone, so that a watermark or a margin stamp cuts through no sentence.
  const directions = new Map<number, Fragment[]>();
  let order = 0;
  let last: Fragment | undefined;
  for (const item of (await page.getTextContent()).items) {
    if (!("str" in item)) continue;
    const text = item.str.replace(INVISIBLE, "").replace(SYMBOL_BULLETS, "•");
    if (!text.trim()) {
      if (text && last) last.text += " ";
      continue;
    }
    const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = item.transform as number[];
    const vertical = item.dir === "ttb";
    const angle = Math.round((Math.atan2(b, a) - (vertical ? Math.PI / 2 : 0)) / ANGLE_STEP) * ANGLE_STEP;
    const [left, down] = turn(x, y, angle);
    const right = left + (vertical ? item.height : item.width);
    last = { text, left, right, y: down, size: Math.hypot(c, d) || 1, order: order++ };
    if (!directions.get(angle)?.push(last)) directions.set(angle, [last]);
  }
  const groups = [...directions].sort((a, b) => letterCount(b[1]) - letterCount(a[1]));
  const [angle, main] = groups[0] ?? [0, []];
  const size = median(main.map((fragment) => fragment.size)) || 10;
  const fields = values.map((value) => placeValue(value, main, { angle, size, order: order++ }));
  const others = groups.slice(1).map(([, group]) => group);
  // On a curve, as round a seal, each letter has a direction of its own.
  const isCurved = (group: Fragment[]): boolean => letterCount(group) <= 2 * group.length;
  const curved = others
    .filter(isCurved)
    .flat()
    .sort((a, b) => a.order - b.order);
  const straight = [[...main, ...fields], ...others.filter((group) => !isCurved(group))];
  return [...straight.flatMap((group) => readingOrder(group)), curved.map(({ text }) => text).join("")].filter(Boolean);
}

/** Page coordinates as seen along text that runs at `angle`: how far across, and how far down. */
function turn(x: number, y: number, angle: number): [number, number] {
  return [x * Math.cos(angle) + y * Math.sin(angle), x * Math.sin(angle) - y * Math.cos(angle)];
}

function letterCount(fragments: Fragment[]): number {
  return fragments.reduce((count, { text }) => count + text.length, 0);
}

/** A field has a box and no baseline, so it takes that of the nearest text beside it. */
function placeValue(
  { name, value, rect: [x1 = 0, y1 = 0, x2 = 0, y2 = 0] }: FormValue,
  text: Fragment[],
  { angle, size, order }: { angle: number; size: number; order: number },
): Fragment {
  const [[xa, ya], [xb, yb]] = [turn(x1, y1, angle), turn(x2, y2, angle)];
  const [left, top, bottom] = [Math.min(xa, xb), Math.min(ya, yb), Math.max(ya, yb)];
  const distance = (fragment: Fragment): number => Math.max(fragment.left - left, left - fragment.right, 0);
  const [beside] = text.filter(({ y }) => y > top && y < bottom + size / 3).sort((a, b) => distance(a) - distance(b));
  const [opening, closing] = [`[form field ${name}: `, "]"].map((words) => MARKUP_FENCE + words + MARKUP_FENCE);
  const shown = ` ${opening}${value.replace(INVISIBLE, "")}${closing} `;
  return { text: shown, left, right: left + size, y: beside?.y ?? bottom, size, order };
}
