import { type ReactNode, useState } from "react";
import { call } from "../calls/call.ts";
import { useQuery } from "../calls/use-query.ts";
import { Button } from "../parts/button.tsx";
import { ConfirmDialog } from "../parts/confirm-dialog.tsx";
import { Notice } from "../parts/notice.tsx";
import { dateTime } from "../plain-words.ts";

/** Shown while the server doubts the date, and so deletes nothing. It asks again whenever `revision` changes. */
export function ClockNotice({ revision }: { revision: unknown }): ReactNode {
  const { data, reload } = useQuery("retention", {}, revision);
  /** The time that the user is being asked about. */
  const [asked, setAsked] = useState<number>();
  if (!data?.clockDoubt) return null;
  if (!data.alone) {
    return (
      <Notice tone="warning">The server doubts its clock, so nothing is being deleted. Tell your administrator.</Notice>
    );
  }
  async function confirm(time: number): Promise<void> {
    await call("confirmClock", { time });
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
        <ConfirmDialog
          title="Is this the right date?"
          verb="The date is right"
          work={() => confirm(asked)}
          onClose={() => setAsked(undefined)}
        >
          <p>
            This computer says that it is <strong>{dateTime(asked)}</strong>. The last time that Junior Sealed could
            trust was {dateTime(data.clockDoubt.trustedAt)}.
          </p>
          <p>
            If the date is wrong, correct it in your computer's settings, and your Conversations will be back. If it is
            right, whatever has expired is deleted for good.
          </p>
        </ConfirmDialog>
      )}
    </>
  );
}
