import { type ReactNode, useEffect, useMemo, useState } from "react";
import type { ShownItem } from "../../host/shown-items.ts";
import { SidePanel } from "../documents/side-panel.tsx";
import { Busy, Notice } from "../parts/notice.tsx";
import { Tabs } from "../parts/tabs.tsx";
import { useMedia } from "../parts/use-media.ts";
import { SERVER_IS_SILENT } from "../plain-words.ts";
import { ReviewTable } from "../tasks/review-table.tsx";
import { StartingPoints } from "../tasks/starting-points.tsx";
import { RevocationNotices } from "../window/revocation-notices.tsx";
import { useShortcut } from "../window/shortcuts.ts";
import { useWindow } from "../window/window-context.ts";
import { Composer } from "./composer.tsx";
import { type Beside, ConversationContext } from "./conversation-context.ts";
import { ExpiryNotice } from "./expiry-notice.tsx";
import { FolderBar } from "./folder-bar.tsx";
import { Heading } from "./heading.tsx";
import { StoredRowDialog } from "./stored-row-dialog.tsx";
import { Transcript } from "./transcript.tsx";
import { TurnState } from "./turn-state.tsx";
import { Unreadable } from "./unreadable.tsx";
import { useHistory } from "./use-history.ts";

const VIEWS = ["Table", "Messages"] as const;

interface ConversationViewProps {
  id: string;
  seq?: number;
}

export function ConversationView({ id, seq }: ConversationViewProps): ReactNode {
  const { relist, isSlow } = useWindow();
  const history = useHistory(id, seq);
  const { items, overview, table, activity, problem, offline } = history;
  // Undefined until the user chooses; null is closed.
  const [chosen, setChosen] = useState<Beside | null>();
  const hasRoomBeside = useMedia("(min-width: 1180px)");
  const [stored, setStored] = useState<ShownItem>();
  const [chosenView, setView] = useState<(typeof VIEWS)[number]>();
  // A table that the model makes must not hide the answer that it is part of.
  const view = chosenView ?? (seq === undefined && !table?.byModel ? "Table" : "Messages");
  const actions = useMemo(
    () => ({ id, showBeside: (beside?: Beside) => setChosen(beside ?? null), showStored: setStored }),
    [id],
  );
  const folder = overview?.folder?.path;
  const byDefault = folder && !table && hasRoomBeside ? ({ kind: "files" } as const) : null;
  const beside = chosen === undefined ? byDefault : chosen;
  const toggleFiles = (): void => setChosen(beside ? null : { kind: "files" });
  useShortcut("files", toggleFiles);
  // The list is fetched again whenever something that it shows of this Conversation changes.
  const listing =
    overview || problem
      ? [
          overview?.title,
          overview?.retentionSeconds,
          overview?.turn === "idle",
          activity?.running,
          problem?.code,
        ].join()
      : "";
  useEffect(() => {
    if (listing) relist();
  }, [listing, relist]);

  if (problem) return <Unreadable id={id} problem={problem} retry={history.retry} />;
  const showsTable = table && view === "Table";
  const isEmpty =
    overview && items?.length === 0 && !history.from && !activity?.running && !activity?.problem && !activity?.returned;
  const turnState = overview && activity && (
    <TurnState overview={overview} activity={activity} last={items?.at(-1)} forTable={Boolean(showsTable)} />
  );
  // Anything that changes a file leaves an approved result or a note of its undoing.
  const revision = items?.findLast(
    (item) => item.kind === "notice" || (item.kind === "tool" && item.approval && item.result),
  )?.key;
  return (
    <ConversationContext value={actions}>
      <main className="pane chat">
        <Heading
          overview={overview}
          hasTable={table !== undefined}
          filesShown={beside !== null}
          onFiles={toggleFiles}
        />
        <FolderBar overview={overview} running={activity?.running ?? false} revision={revision} />
        <RevocationNotices />
        {overview && <ExpiryNotice overview={overview} hasTable={table !== undefined} />}
        {isSlow && !offline && <Notice tone="warning">{SERVER_IS_SILENT}</Notice>}
        {offline && (
          <Notice tone="warning">
            Offline. You can read what is here, and nothing is lost. Trying the server again…
          </Notice>
        )}
        {table && <Tabs label="View" tabs={VIEWS} current={view} onChange={setView} />}
        {showsTable && overview && (
          <ReviewTable
            table={table}
            running={activity?.running ?? false}
            waiting={overview.turn === "awaiting_approval"}
          >
            {turnState}
          </ReviewTable>
        )}
        {!showsTable && isEmpty && <StartingPoints overview={overview} />}
        {!showsTable && !isEmpty && (
          <Transcript
            items={items ?? []}
            target={seq}
            hasOlder={Boolean(history.from)}
            loadOlder={history.loadOlder}
            running={activity?.running ?? false}
          >
            {turnState ?? <Busy>{items ? "Checking that nothing in this history was altered…" : "Unsealing…"}</Busy>}
          </Transcript>
        )}
        {!showsTable && <Composer overview={overview} activity={activity} />}
      </main>
      {beside && overview && <SidePanel key={folder} beside={beside} overview={overview} revision={revision} />}
      {stored && <StoredRowDialog item={stored} onClose={() => setStored(undefined)} />}
    </ConversationContext>
  );
}
