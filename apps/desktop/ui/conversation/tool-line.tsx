import { type ReactNode, useState } from "react";
import type { ShownItem } from "../../host/shown-items.ts";
import { Button } from "../parts/button.tsx";
import { Icon } from "../parts/icon.tsx";
import { SCROLLABLE } from "../parts/keyboard.ts";
import { useConversation } from "./conversation-context.ts";
import { ProposalView } from "./proposal-view.tsx";

type ToolItem = Extract<ShownItem, { kind: "tool" }>;

/** One step of the work as a short line, which opens to show exactly what was asked and what came back. */
export function ToolLine({ item, working }: { item: ToolItem; working: boolean }): ReactNode {
  const { showBeside, showStored } = useConversation();
  const [open, setOpen] = useState(false);
  const { result, approval } = item;
  const written = approval?.proposal.kind === "write" ? approval.proposal.path : undefined;
  const path =
    result?.status === "ok"
      ? (written ?? (result.documents?.length === 1 ? result.documents[0] : undefined))
      : undefined;
  return (
    <>
      <button type="button" className="tool-line" aria-expanded={open} onClick={() => setOpen(!open)}>
        {working && !result ? <span className="spinner" /> : <Icon name="forward" />}
        <span>{item.line}</span>{" "}
        {item.outcome && <span className={`badge ${result?.status ?? ""}`}>{item.outcome}</span>}
      </button>
      {open && (
        <div className="tool-details stack">
          {approval && <ProposalView proposal={approval.proposal} />}
          <pre {...SCROLLABLE}>{result?.text ?? "There is no result yet."}</pre>
          <div className="buttons">
            {path && (
              <Button icon="file" onClick={() => showBeside({ kind: "document", path })}>
                Open the document
              </Button>
            )}
            <Button look="quiet" icon="server" onClick={() => showStored(item)}>
              What the server sees
            </Button>
          </div>
        </div>
      )}
    </>
  );
}
