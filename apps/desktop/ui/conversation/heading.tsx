import { type ReactNode, useState } from "react";
import type { ShownOverview } from "../../host/watch-conversation.ts";
import { Button } from "../parts/button.tsx";
import { IconButton } from "../parts/icon.tsx";
import { SidebarButton } from "../window/sidebar.tsx";
import { useWindow } from "../window/window-context.ts";
import { useConversation } from "./conversation-context.ts";
import { DeleteDialog } from "./delete-dialog.tsx";
import { DetailsDialog } from "./details-dialog.tsx";
import { ExportDialog } from "./export-dialog.tsx";

interface HeadingProps {
  overview?: ShownOverview;
  hasTable: boolean;
  filesShown: boolean;
  onFiles(): void;
}

export function Heading({ overview, hasTable, filesShown, onFiles }: HeadingProps): ReactNode {
  const { id } = useConversation();
  const listed = useWindow().conversations.find((row) => row.id === id);
  const [open, setOpen] = useState<"details" | "export" | "delete">();
  const close = (): void => setOpen(undefined);
  return (
    <header className="pane-head">
      <SidebarButton />
      <h1>{overview?.title ?? listed?.title ?? "Conversation"}</h1>
      <IconButton
        icon="edit"
        label="Rename, and choose how long it is kept"
        disabled={!overview}
        onClick={() => setOpen("details")}
      />
      <IconButton icon="export" label="Export" disabled={!overview} onClick={() => setOpen("export")} />
      <IconButton icon="trash" label="Delete" disabled={!overview} onClick={() => setOpen("delete")} />
      <Button look="quiet" icon="panel" aria-pressed={filesShown} onClick={onFiles}>
        Files
      </Button>
      {overview && open === "details" && <DetailsDialog overview={overview} onClose={close} />}
      {open === "export" && <ExportDialog hasTable={hasTable} onClose={close} />}
      {overview && open === "delete" && <DeleteDialog conversation={overview} onClose={close} />}
    </header>
  );
}
