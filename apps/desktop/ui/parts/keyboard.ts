import type { KeyboardEvent } from "react";

/** For a list's `onKeyDown`: the arrow keys, Home and End move among its rows. */
export function moveAmongRows(event: KeyboardEvent): void {
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>(".row")];
  const at = rows.indexOf(event.target as HTMLElement);
  const next = { ArrowDown: at + 1, ArrowUp: at - 1, ...(at >= 0 && { Home: 0, End: rows.length - 1 }) }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  rows[next]?.focus();
}

/** For anything that scrolls, so that the keyboard can reach it. */
export const SCROLLABLE = { tabIndex: 0 } as const;
