import { type ReactNode, useState } from "react";
import type { ShownOverview } from "../../host/watch-conversation.ts";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { Button } from "../parts/button.tsx";
import { Notice, ProblemNotice } from "../parts/notice.tsx";
import { dateTime, goesSoon, roughly } from "../plain-words.ts";
import { useWindow } from "../window/window-context.ts";
import { ExportDialog } from "./export-dialog.tsx";

/** Warns before a Conversation is deleted. Saving its settings counts as using it, which starts its time again. */
export function ExpiryNotice({ overview, hasTable }: { overview: ShownOverview; hasTable: boolean }): ReactNode {
  const { id, expiresAt, retentionSeconds } = overview;
  const { relist } = useWindow();
  const [exporting, setExporting] = useState(false);
  const { run, busy, problem } = useAction();
  if (!goesSoon(overview, retentionSeconds * 1000)) return null;
  const actions = (
    <>
      <Button busy={busy} onClick={() => run(() => call("update", { id, retentionSeconds }).then(relist))}>
        Keep it for {roughly(retentionSeconds)}
      </Button>
      <Button onClick={() => setExporting(true)}>Export a copy…</Button>
    </>
  );
  return (
    <>
      <Notice tone="warning" icon="clock" actions={actions}>
        This Conversation will be deleted on {dateTime(expiresAt)}, unless you use it.
      </Notice>
      <ProblemNotice problem={problem} />
      {exporting && <ExportDialog hasTable={hasTable} onClose={() => setExporting(false)} />}
    </>
  );
}
