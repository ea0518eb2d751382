import type { Decision, PendingApproval } from "@junior-sealed/agent";
import type { ReactNode } from "react";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { Button } from "../parts/button.tsx";
import { Notice, ProblemNotice } from "../parts/notice.tsx";
import { ProposalView } from "./proposal-view.tsx";

/** It never takes the focus, so that a key meant for something else cannot approve it. */
export function ApprovalCard({ approval, always }: { approval: PendingApproval; always?: string }): ReactNode {
  const { proposal, caution } = approval;
  const action = useAction();
  const answer = (decision: Decision) => (): void =>
    action.run(() => call("answer", { id: approval.conversationId, approvalId: approval.id, decision }));
  return (
    <section className="approval stack" aria-label="Approval needed">
      <div role="status">
        <p className="eyebrow">Your approval is needed</p>
        <h2>{proposal.kind === "write" ? proposal.summary : "Run this command"}</h2>
        {proposal.kind === "write" && !proposal.summary.includes(proposal.path) && (
          <p className="file-name">File: {proposal.path}</p>
        )}
      </div>
      {caution && <Notice tone="warning">{caution}</Notice>}
      <ProposalView proposal={proposal} />
      <ProblemNotice problem={action.problem} />
      <div className="buttons">
        <Button look="primary" icon="check" onClick={answer("once")}>
          Approve
        </Button>
        <Button onClick={answer("denied")}>Deny</Button>
        {always && (
          <Button
            look="quiet"
            title="In this Conversation only. You can take it back in its details."
            onClick={answer("always")}
          >
            Always allow {always}
          </Button>
        )}
      </div>
    </section>
  );
}
