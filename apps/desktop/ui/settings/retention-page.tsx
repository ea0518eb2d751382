import type { RetentionState } from "@junior-sealed/protocol";
import { type ReactNode, useState } from "react";
import { useQuery } from "../calls/use-query.ts";
import { Button } from "../parts/button.tsx";
import { Notice, ProblemNotice } from "../parts/notice.tsx";
import { counted, roughly } from "../plain-words.ts";
import { useWindow } from "../window/window-context.ts";
import { RotationDialog } from "./device-dialogs.tsx";
import { ReceiptCard } from "./receipt.tsx";

const RECEIPTS_AT_A_TIME = 50;

function describeErasure(erasure: RetentionState["erasure"], alone: boolean): string {
  if (!erasure) return "Deletion does not reach the server's backups. Your administrator can turn that on.";
  if (erasure.problem)
    return `Erasure has stopped, so deletion is not reaching backups. ${alone ? "Check that this computer's disk has room." : "Tell your administrator."}`;
  const when = erasure.withinSeconds ? `within ${roughly(erasure.withinSeconds)}` : "at once";
  const home = alone ? " A backup of the app's whole data folder also holds the key, and is not reached." : "";
  return `Deletion reaches every copy of the database ${when}.${home}`;
}

export function RetentionPage(): ReactNode {
  const { policy } = useWindow();
  // Asked afresh: an old list, or none, does not show that nothing is on hold.
  const list = useQuery("list", {});
  const receipts = useQuery("receipts", {});
  const [rotating, setRotating] = useState(false);
  const { data: retention, problem, reload } = useQuery("retention", {}, rotating);
  const [shown, setShown] = useState(RECEIPTS_AT_A_TIME);
  const held = list.data?.filter(({ held }) => held) ?? [];
  return (
    <>
      <p>
        A Conversation is deleted {policy ? roughly(policy.retentionSeconds) : "a set time"} after it was last used, or
        sooner if you choose that in its details. Your files are never deleted.
      </p>
      {retention && <p className="muted">{describeErasure(retention.erasure, retention.alone)}</p>}
      {!list.problem && <ProblemNotice problem={problem} retry={reload} />}
      {retention?.erasure?.rotationOwed && (
        <Notice tone="warning" actions={<Button onClick={() => setRotating(true)}>Change keys now</Button>}>
          For your older Conversations, that is true only once your keys have been changed.
        </Notice>
      )}
      {rotating && <RotationDialog afresh onClose={() => setRotating(false)} />}
      <h3>Legal holds</h3>
      <p className="muted">
        {held.length > 0
          ? `${counted(held.length, "Conversation")} cannot expire or be deleted until your administrator releases the hold.`
          : list.problem
            ? "The server could not be asked, so it is not known whether anything is on hold."
            : list.data
              ? "Nothing is on hold."
              : "Asking the server what is on hold…"}
      </p>
      {held.length > 0 && (
        <ul className="cards">
          {held.map(({ id, title }) => (
            <li key={id}>{title}</li>
          ))}
        </ul>
      )}
      <h3>Receipts</h3>
      <p className="muted">Every deletion leaves a Receipt, which holds no text and is kept for good.</p>
      <ProblemNotice problem={receipts.problem} retry={receipts.reload} />
      {receipts.data?.slice(0, shown).map((receipt) => (
        <ReceiptCard key={receipt.conversationId} receipt={receipt} />
      ))}
      {(receipts.data?.length ?? 0) > shown && (
        <Button onClick={() => setShown(shown + RECEIPTS_AT_A_TIME)}>Show older Receipts</Button>
      )}
    </>
  );
}
