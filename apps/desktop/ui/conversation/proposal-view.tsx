import type { Proposal } from "@junior-sealed/protocol";
import type { ReactNode } from "react";
import { Notice } from "../parts/notice.tsx";
import { inOrder, Redline } from "../parts/redline.tsx";

/** Spells out the characters that could make a command look like another. */
const unmasked = (command: string): string =>
  command.replace(
    /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );

export function ProposalView({ proposal }: { proposal: Proposal }): ReactNode {
  if (proposal.kind === "command") {
    const { command, cwd, mayWrite, undoable } = proposal;
    return (
      <>
        <pre className="command">{unmasked(command)}</pre>
        <p className="muted">
          It runs in the sandbox{cwd && cwd !== "." && `, in ${cwd}`}, with no network.{" "}
          {mayWrite ? "It can change files in the folder." : "It cannot change any file."}
        </p>
        {mayWrite && !undoable && (
          <Notice tone="warning">The folder cannot be copied first, so this cannot be undone.</Notice>
        )}
      </>
    );
  }
  const warnings = (proposal.warnings ?? []).map((warning) => (
    <Notice key={warning} tone="warning">
      {warning}
    </Notice>
  ));
  const changes = proposal.changes.map(({ place, pieces, comment }, index) => (
    <div key={index} className="change">
      {place && <p className="place sentence">{place}</p>}
      <Redline pieces={pieces} />
      {comment && (
        <p className="margin-note comment">
          <small>Comment for the margin</small> {inOrder(comment)}
        </p>
      )}
    </div>
  ));
  return [...warnings, ...changes];
}
