import type { DiffPiece } from "@junior-sealed/protocol";
import { createElement, type ReactNode } from "react";

const TAGS = { same: "span", deleted: "del", inserted: "ins" } as const;
const UNTRACKED = { className: "untracked", title: "Not tracked" };

/** Spells out the characters that would show text in another order than it is written. */
export const inOrder = (text: string): string =>
  text.replace(/[\u202a-\u202e\u2066-\u2069]/g, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);

export function Redline({ pieces }: { pieces: (DiffPiece & { untracked?: boolean })[] }): ReactNode {
  return (
    <p className="redline">
      {pieces.map(({ kind, text, untracked }, key) =>
        createElement(TAGS[kind], { key, ...(untracked && UNTRACKED) }, inOrder(text)),
      )}
    </p>
  );
}
