import { type ReactNode, useState } from "react";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { useQuery } from "../calls/use-query.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Notice, ProblemNotice } from "../parts/notice.tsx";
import { dateTime } from "../plain-words.ts";

/** Shown while the server doubts the date, and so deletes nothing. It asks again whenever `revision` changes. */
export function ClockNotice({ revision }: { revision: unknown }): ReactNode {
  const { data, reload } = useQuery("retention", {}, revision);
  /** The time that the user is being asked about. */
  const [asked, setAsked] = useState<number>();
  const action = useAction();
  if (!data?.clockDoubt) return null;
  if (!data.alone) {
    return (
      <Notice tone="warning">The server doubts its clock, so nothing is being deleted. Tell your administrator.</Notice>
    );
  }
  async function confirm(time: number): Promise<void> {
    await call("confirmClock", { time });
    setAsked(undefined);
    reload();
  }
  return (
    <>
      <Notice
        tone="warning"
        icon="clock"
        actions={<Button onClick={() => setAsked(Date.now())}>Check the date…</Button>}
      >
        This computer's date has jumped. Expired Conversations are closed, but not yet deleted.
      </Notice>
      {asked !== undefined && (
        <Dialog title="Is this the right date?" onClose={() => setAsked(undefined)}>
          <p>
            This computer says that it is <strong>{dateTime(asked)}</strong>. The last time that Junior Sealed could
            trust was {dateTime(data.clockDoubt.trustedAt)}.
          </p>
          <p>
            If the date is wrong, correct it in your computer's settings, and your Conversations will be back. If it is
            right, whatever has expired is deleted for good.
          </p>
          <ProblemNotice problem={action.problem} />
          <div className="buttons end">
            <Button onClick={() => setAsked(undefined)}>Cancel</Button>
            <Button look="danger" busy={action.busy} onClick={() => action.run(() => confirm(asked))}>
              The date is right
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
