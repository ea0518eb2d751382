// An approval as a permission request.
import { resolve } from "node:path";
import type { PermissionOption, ToolCallContent } from "@agentclientprotocol/sdk";
import { type Decision, describeRule, type PendingApproval } from "@junior-sealed/agent";
import type { DiffPiece, Proposal } from "@junior-sealed/protocol";
import { describeEffect } from "../terminal/approval-view.ts";
import { inert } from "../terminal/output.ts";
import { plainContent } from "./updates.ts";

type Write = Extract<Proposal, { kind: "write" }>;

/** The changed passages as they read before or after. A DOCX has no whole text that an editor could show. */
function passages({ changes }: Write, leftOut: DiffPiece["kind"]): string {
  const lines = changes.map(({ place, pieces }) => {
    const text = pieces.map((piece) => (piece.kind === leftOut ? "" : piece.text)).join("");
    return place ? `${place}: ${text}` : text;
  });
  return inert(lines.join("\n"));
}

/** Exactly what will happen: the diff with its comments, or the whole command. */
export function proposalContent({ proposal, caution }: PendingApproval, folder: string): ToolCallContent[] {
  const shown = (text: string): ToolCallContent => plainContent(inert(text));
  const warning = caution === undefined ? [] : [shown(`Safety review: ${caution}`)];
  if (proposal.kind === "command") {
    const where = proposal.cwd && proposal.cwd !== "." ? proposal.cwd : "the folder";
    const terms = `Runs in ${where}, with no network, for up to ${proposal.timeoutMs / 1000} s. ${describeEffect(proposal)}`;
    return [...warning, shown(proposal.command), shown(terms)];
  }
  const comments = proposal.changes.flatMap(({ place, comment }) =>
    comment ? [`Comment${place && ` at ${place}`}: ${comment}`] : [],
  );
  const warnings = (proposal.warnings ?? []).map((text) => `Warning: ${text}`);
  const [oldText, newText] = [passages(proposal, "inserted"), passages(proposal, "deleted")];
  return [
    ...warning,
    shown([proposal.summary, ...comments, ...warnings].join("\n")),
    { type: "diff", path: resolve(folder, proposal.path), oldText, newText },
  ];
}

export function optionsFor({ rule }: PendingApproval): (PermissionOption & { optionId: Decision })[] {
  const always = rule && `Always allow ${inert(describeRule(rule))} in this Conversation`;
  return [
    { optionId: "once", kind: "allow_once", name: "Approve" },
    ...(always ? [{ optionId: "always", kind: "allow_always", name: always } as const] : []),
    { optionId: "denied", kind: "reject_once", name: "Deny" },
  ];
}
