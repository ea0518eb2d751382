// The tools answer in text, for a model. These take that text apart for the screen, and drop none of its warnings.
import type { DiffPiece, ToolOutput } from "@junior-sealed/protocol";

/** One page of a comparison, and where the next begins if there is one. */
export function nextOffset({ text, truncated }: ToolOutput): { text: string; offset?: number } {
  const note = truncated ? /\n\[The comparison goes on\. .* offset (\d+) [^\n]*$/.exec(text) : null;
  return note ? { text: text.slice(0, note.index), offset: Number(note[1]) } : { text };
}

export interface Comparison {
  notes: string[];
  differences: { place: string; untracked: boolean; pieces: DiffPiece[] }[];
}

function piecesFrom(marked: string): DiffPiece[] {
  return marked.split(/(\[-.*?-\]|\{\+.*?\+\})/s).flatMap((text, index): DiffPiece | [] => {
    if (index % 2 === 0) return text ? { kind: "same", text } : [];
    return { kind: text.startsWith("[") ? "deleted" : "inserted", text: text.slice(2, -2) };
  });
}

export function comparisonFrom(text: string): Comparison {
  const [head = "", ...sections] = text.split(/\n\n(?=[^\n]*\((?:changed|added|deleted|moved)[^\n]*\)\n|Renumbered, )/);
  const comparison: Comparison = { notes: head.replace(/ \[-Deleted-\] and .*/, "").split("\n"), differences: [] };
  for (const section of sections) {
    const [heading = "", ...body] = section.split("\n");
    const place = heading.replace(/, NOT TRACKED\)$/, ")");
    if (body.length === 0) comparison.notes.push(heading);
    else comparison.differences.push({ place, untracked: place !== heading, pieces: piecesFrom(body.join("\n")) });
  }
  return comparison;
}
