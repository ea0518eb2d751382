import { type Decision, describeRule, type PendingApproval } from "@junior-sealed/agent";
import type { DiffPiece, Proposal } from "@junior-sealed/protocol";
import type { Output, Piece } from "./output.ts";
import { ask } from "./prompts.ts";

/** Marked with brackets as well as colour, so that it reads the same without colour. */
function pieceOf({ kind, text }: DiffPiece): Piece {
  if (kind === "same") return text;
  return kind === "deleted" ? ["red", `[-${text}-]`] : ["green", `{+${text}+}`];
}

export function describeEffect({ mayWrite, undoable }: Extract<Proposal, { kind: "command" }>): string {
  if (!mayWrite) return "It cannot change any file.";
  return undoable ? "It may change files; undo reverts that." : "It may change files, and this CANNOT be undone.";
}

function proposalLines(proposal: Proposal): Piece[][] {
  if (proposal.kind === "write") {
    const changes = proposal.changes.flatMap(({ place, pieces, comment }): Piece[][] => [
      [["dim", place ? `  ${place}: ` : "  "], ...pieces.map(pieceOf)],
      ...(comment ? [[["dim", "  Comment: "], comment] satisfies Piece[]] : []),
    ]);
    const warnings = (proposal.warnings ?? []).map((warning): Piece[] => [["yellow", `  Warning: ${warning}`]]);
    return [[["bold", proposal.summary]], ...changes, ...warnings];
  }
  const { command, cwd, timeoutMs, mayWrite, undoable } = proposal;
  return [
    [
      [
        "bold",
        `Run this in ${cwd && cwd !== "." ? cwd : "the folder"}, with no network, for up to ${timeoutMs / 1000} s`,
      ],
    ],
    ...command.split("\n").map((line): Piece[] => [["dim", "  | "], line]),
    [mayWrite && !undoable ? ["red", describeEffect(proposal)] : describeEffect(proposal)],
  ];
}

/** Exactly what will happen, a line at a time. */
export function approvalLines({ proposal, caution }: PendingApproval): Piece[][] {
  return [
    ...proposalLines(proposal),
    ...(caution === undefined ? [] : [[["yellow", `Safety review: ${caution}`]] satisfies Piece[]]),
  ];
}

/** Undefined parks the Turn. There is no default answer, so a stray Enter approves nothing. */
export async function askApproval(
  output: Output,
  approval: PendingApproval,
  signal: AbortSignal,
): Promise<Decision | undefined> {
  output.note("");
  for (const line of approvalLines(approval)) output.note(...line);
  const always = approval.rule ? `, [a]lways allow ${describeRule(approval.rule)} in this Conversation` : "";
  for (;;) {
    const answer = (await ask(`Approve? [y]es, [n]o${always}, [l]ater: `, { signal }))?.trim().toLowerCase();
    if (answer === undefined || /^l(ater)?$/.test(answer)) return undefined;
    if (/^y(es)?$/.test(answer)) return "once";
    if (/^no?$/.test(answer)) return "denied";
    if (approval.rule && /^a(lways)?$/.test(answer)) return "always";
  }
}
