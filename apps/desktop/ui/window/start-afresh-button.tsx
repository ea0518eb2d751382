import { type ReactNode, useState } from "react";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { ProblemNotice } from "../parts/notice.tsx";

/** The way on for a device whose account the server no longer has. */
export function StartAfreshButton(): ReactNode {
  const [asking, setAsking] = useState(false);
  const action = useAction();
  return (
    <>
      <Button onClick={() => setAsking(true)}>Start again…</Button>
      {asking && (
        <Dialog title="Start again on this computer?" onClose={() => setAsking(false)}>
          <p>
            Do this if your administrator has reset your account and given you a new invitation. This computer's old
            keys and settings are set aside, still sealed. Your files are not touched.
          </p>
          <ProblemNotice problem={action.problem} />
          <div className="buttons end">
            <Button onClick={() => setAsking(false)}>Cancel</Button>
            <Button look="danger" busy={action.busy} onClick={() => action.run(() => call("startAfresh", {}))}>
              Start again
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
