import type { Box } from "../../model/document.ts";

/** As in a PDF: x becomes ax + cy + e, and y becomes bx + dy + f. */
export type Matrix = [a: number, b: number, c: number, d: number, e: number, f: number];

/** A rectangle whose `top` is its smaller y. */
export interface Rect {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** `first`, and then `second`. */
export function multiply(first: Matrix, second: Matrix): Matrix {
  const across = (x: number, y: number): number => second[0] * x + second[2] * y;
  const down = (x: number, y: number): number => second[1] * x + second[3] * y;
  const [a, b, c, d, e, f] = first;
  return [across(a, b), down(a, b), across(c, d), down(c, d), across(e, f) + second[4], down(e, f) + second[5]];
}

export function invert([a, b, c, d, e, f]: Matrix): Matrix {
  const size = a * d - b * c;
  return [d / size, -b / size, -c / size, a / size, (c * f - d * e) / size, (b * e - a * f) / size];
}

export function apply(matrix: Matrix, x: number, y: number): [number, number] {
  return [matrix[0] * x + matrix[2] * y + matrix[4], matrix[1] * x + matrix[3] * y + matrix[5]];
}

/** The smallest rectangle that holds the moved one. */
export function moveRect(matrix: Matrix, { left, top, right, bottom }: Rect): Rect {
  const [x, y] = apply(matrix, (left + right) / 2, (top + bottom) / 2);
  const across = (Math.abs(matrix[0] * (right - left)) + Math.abs(matrix[2] * (bottom - top))) / 2;
  const down = (Math.abs(matrix[1] * (right - left)) + Math.abs(matrix[3] * (bottom - top))) / 2;
  return { left: x - across, top: y - down, right: x + across, bottom: y + down };
}

/** Turns a page of this size anticlockwise by quarters, so that text which ran down it after one runs across. */
export function quarterTurns(turns: number, width: number, height: number): Matrix {
  if (turns === 1) return [0, -1, 1, 0, 0, width];
  if (turns === 2) return [-1, 0, 0, -1, width, height];
  return turns === 3 ? [0, 1, -1, 0, height, 0] : [1, 0, 0, 1, 0, 0];
}

export function union(rects: readonly Rect[]): Rect {
  const all = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const { left, top, right, bottom } of rects) {
    if (left < all.left) all.left = left;
    if (top < all.top) all.top = top;
    if (right > all.right) all.right = right;
    if (bottom > all.bottom) all.bottom = bottom;
  }
  return all;
}

export function area({ left, top, right, bottom }: Rect): number {
  return Math.max(right - left, 0) * Math.max(bottom - top, 0);
}

export function intersection(a: Rect, b: Rect): Rect {
  const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  return { left, top, right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) };
}

export function touches(a: Rect, b: Rect, slack = 0): boolean {
  return a.left < b.right + slack && b.left < a.right + slack && a.top < b.bottom + slack && b.top < a.bottom + slack;
}

export function holds(outer: Rect, inner: Rect, slack = 0): boolean {
  const isWithinSides = inner.left >= outer.left - slack && inner.right <= outer.right + slack;
  return isWithinSides && inner.top >= outer.top - slack && inner.bottom <= outer.bottom + slack;
}

export function holdsCentre(outer: Rect, inner: Rect): boolean {
  const x = (inner.left + inner.right) / 2;
  const y = (inner.top + inner.bottom) / 2;
  return x >= outer.left && x <= outer.right && y >= outer.top && y <= outer.bottom;
}

export function toBox({ left, top, right, bottom }: Rect): Box {
  const round = (value: number): number => Math.round(value * 10) / 10;
  return [round(left), round(top), round(right), round(bottom)];
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
}

/** The items by key, each group in its first order. */
export function groupBy<T, K>(items: readonly T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  let lastKey: K | undefined;
  let group: T[] | undefined;
  for (const item of items) {
    const key = keyOf(item);
    // Neighbours mostly share their key, and a page has thousands of characters.
    if (!group || key !== lastKey) {
      group = groups.get(key) ?? [];
      if (group.length === 0) groups.set(key, group);
      lastKey = key;
    }
    group.push(item);
  }
  return groups;
}
