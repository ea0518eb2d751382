import type { Problem } from "@junior-sealed/agent";
import { type ReactNode, useState } from "react";
import { useQuery } from "../calls/use-query.ts";
import { Button } from "../parts/button.tsx";
import { Blank, ProblemNotice } from "../parts/notice.tsx";
import { isOffline, plainWords } from "../plain-words.ts";
import { ReceiptCard } from "../settings/receipt.tsx";
import { RestoreButton, StartAfreshButton } from "../window/recovery-buttons.tsx";
import { RevocationNotices } from "../window/revocation-notices.tsx";
import { SidebarButton } from "../window/sidebar.tsx";
import { useWindow } from "../window/window-context.ts";
import { DeleteDialog } from "./delete-dialog.tsx";

function Gone({ id }: { id: string }): ReactNode {
  const { show } = useWindow();
  const { data, problem, reload } = useQuery("receipts", { id });
  const receipt = data?.[0];
  const how = receipt && (receipt.reason === "expired" ? "has expired" : "was deleted");
  return (
    <Blank icon="clock" title={`This Conversation ${how ?? "is no longer kept"}`}>
      <p>Its messages can no longer be read. The files in its folder were not touched.</p>
      {receipt && <ReceiptCard receipt={receipt} />}
      <ProblemNotice problem={problem} retry={reload} />
      <Button look="primary" onClick={() => show()}>
        Start a new one
      </Button>
    </Blank>
  );
}

interface UnreadableProps {
  id: string;
  problem: Problem;
  retry(): void;
}

function Refused({ id, problem, retry }: UnreadableProps): ReactNode {
  const listed = useWindow().conversations.find((row) => row.id === id);
  const [deleting, setDeleting] = useState(false);
  const altered = ["history_tampered", "history_rolled_back"].includes(problem.code);
  const title = isOffline(problem)
    ? "You are offline"
    : altered
      ? "This history cannot be trusted"
      : "This Conversation cannot be opened";
  return (
    <Blank icon={isOffline(problem) ? "server" : "alert"} title={title}>
      <p role="alert">{plainWords(problem)}</p>
      {isOffline(problem) && (
        <p>
          No history is kept on this computer, so it will open when the server is back. Whatever you had typed is kept.
        </p>
      )}
      {altered && <p>None of it is shown, and your files were not touched.</p>}
      <div className="buttons middle">
        <Button onClick={retry}>Try again</Button>
        {problem.code === "device_unknown" && <StartAfreshButton />}
        {altered && <RestoreButton id={id} onAccepted={retry} />}
        {altered && listed?.expiresAt && <Button onClick={() => setDeleting(true)}>Delete it…</Button>}
      </div>
      {deleting && listed && (
        <DeleteDialog conversation={listed} onClose={() => setDeleting(false)} onDeleted={retry} />
      )}
    </Blank>
  );
}

/** Stands in for a Conversation that has expired, failed its check or cannot be fetched. */
export function Unreadable(props: UnreadableProps): ReactNode {
  return (
    <main className="pane">
      <header className="pane-head">
        <SidebarButton />
        <h1 className="unseen">Conversation</h1>
      </header>
      <RevocationNotices />
      <div className="centred">
        {props.problem.code === "conversation_expired" ? <Gone id={props.id} /> : <Refused {...props} />}
      </div>
    </main>
  );
}
