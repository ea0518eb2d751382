// The ways to carry on after the server has lost history or the whole account.
import { type ReactNode, useState } from "react";
import { call } from "../calls/call.ts";
import { Button } from "../parts/button.tsx";
import { ConfirmDialog } from "../parts/confirm-dialog.tsx";

/** Accepts what a restored backup lost: in one Conversation or, without an id, in all. */
export function RestoreButton({ id, onAccepted }: { id?: string; onAccepted(): void }): ReactNode {
  const [asking, setAsking] = useState(false);
  async function accept(): Promise<void> {
    // The only question that can come up is whether to clear something for good, and that was not asked here.
    await call("acceptRestore", { id }, { onUpdate: (update, reply) => "unreadable" in update && reply(false) });
    onAccepted();
  }
  return (
    <>
      <Button onClick={() => setAsking(true)}>A backup was restored…</Button>
      {asking && (
        <ConfirmDialog
          title="Accept the restored backup?"
          verb="Accept the loss"
          work={accept}
          onClose={() => setAsking(false)}
        >
          <p>
            Do this only if your administrator confirms that the server was restored. Messages newer than the backup are
            given up, and the loss is recorded. Anything that was altered stays refused.
          </p>
        </ConfirmDialog>
      )}
    </>
  );
}

/** The way on for a device whose account the server no longer has. */
export function StartAfreshButton(): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button onClick={() => setAsking(true)}>Start again…</Button>
      {asking && (
        <ConfirmDialog
          title="Start again on this computer?"
          verb="Start again"
          work={() => call("startAfresh", {})}
          onClose={() => setAsking(false)}
        >
          <p>
            Do this if your administrator has reset your account and given you a new invitation. This computer's old
            keys and settings are set aside, still sealed. Your files are not touched.
          </p>
        </ConfirmDialog>
      )}
    </>
  );
}
