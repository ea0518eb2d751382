import type { ReactNode } from "react";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Busy, Notice, ProblemNotice } from "../parts/notice.tsx";

interface DeleteDialogProps {
  conversation: { id: string; title: string; held: boolean };
  onClose(): void;
  onDeleted?(): void;
}

/** The Receipt appears in the Conversation's place, as it does when another device deletes it. */
export function DeleteDialog({ conversation: { id, title, held }, onClose, onDeleted }: DeleteDialogProps): ReactNode {
  const action = useAction();
  return (
    <Dialog title="Delete this Conversation?" onClose={onClose}>
      <p>
        <strong>{title}</strong> will be erased for all your devices, with its undo copies. This cannot be reversed. The
        files in its folder are not touched.
      </p>
      {held && (
        <Notice tone="warning">
          It is on legal hold, so it cannot be deleted until your administrator releases that.
        </Notice>
      )}
      {action.busy && (
        <Busy>Waiting for the server. It is not deleted yet, but your request cannot be taken back.</Busy>
      )}
      <ProblemNotice problem={action.problem} />
      <div className="buttons end">
        <Button disabled={action.busy} onClick={onClose}>
          Cancel
        </Button>
        <Button
          look="danger"
          disabled={held}
          busy={action.busy}
          onClick={() => action.run(() => call("delete", { id }).then(onDeleted))}
        >
          Delete for good
        </Button>
      </div>
    </Dialog>
  );
}
