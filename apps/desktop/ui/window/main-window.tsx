import { type ReactNode, useCallback, useEffect, useState } from "react";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { useQuery } from "../calls/use-query.ts";
import { ConversationView } from "../conversation/conversation-view.tsx";
import { draftsSaved } from "../conversation/use-draft.ts";
import { Fallback } from "../parts/fallback.tsx";
import { isOffline } from "../plain-words.ts";
import { useSession } from "../session-context.ts";
import { SettingsDialog } from "../settings/settings-dialog.tsx";
import { FolderBrowser } from "./folder-browser.tsx";
import { useShortcut } from "./shortcuts.ts";
import { Sidebar } from "./sidebar.tsx";
import { StartPage } from "./start-page.tsx";
import { useListing } from "./use-listing.ts";
import { type SettingsPage, WindowContext, type WindowState } from "./window-context.ts";

/** Only the Conversation's random id is kept, so that a reload comes back to it. */
const SHOWN = "shown";
const REVOCATIONS_MS = 1000;

export const forgetShown = (): void => sessionStorage.removeItem(SHOWN);

export function MainWindow(): ReactNode {
  const { native } = useSession();
  const [shown, setShown] = useState<{ id?: string; seq?: number }>({ id: sessionStorage.getItem(SHOWN) || undefined });
  const [page, setPage] = useState<SettingsPage>();
  const [drawer, setDrawer] = useState(false);
  const [browsing, setBrowsing] = useState<{ use(path: string): Promise<unknown> }>();
  const [changes, setChanges] = useState(0);
  const list = useListing();
  const revision = `${changes} ${list.problem?.code}`;
  const settings = useQuery("settings", {}, changes);
  const revocations = useQuery("revocations", {}, changes);
  const locking = useAction();
  const lock = (): void => locking.run(() => draftsSaved().then(() => call("lock", {})));

  const show = useCallback<WindowState["show"]>((id, seq) => {
    sessionStorage.setItem(SHOWN, id ?? "");
    setShown({ id, seq });
    setDrawer(false);
  }, []);
  const state: WindowState = {
    conversations: list.rows,
    policy: useQuery("policy", {}, revision).data,
    model: useQuery("model", {}, revision).data,
    sandbox: useQuery("sandbox", {}, list.problem?.code).data,
    isSlow: list.slow,
    offline: isOffline(list.problem),
    revocations: revocations.data ?? [],
    show,
    relist: list.reload,
    showSidebar: () => setDrawer(true),
    showSettings: setPage,
    async chooseFolder(use) {
      if (!native.folders) return setBrowsing({ use });
      const { path } = await call("chooseFolder", {});
      if (path) await use(path);
    },
  };
  useShortcut("start", () => show());
  useShortcut("settings", () => setPage("General"));
  useShortcut("lock", lock);
  useEffect(() => {
    const timer = (page || revocations.data?.length) && setInterval(revocations.reload, REVOCATIONS_MS);
    return () => clearInterval(timer || undefined);
  }, [page, revocations.data?.length, revocations.reload]);

  return (
    <WindowContext value={state}>
      <div className="window">
        <Sidebar
          list={list}
          currentId={shown.id}
          keyUnsaved={settings.data?.recoveryKeyUnseen}
          drawer={drawer}
          onDrawer={setDrawer}
          onLock={lock}
        />
        <Fallback key={`${shown.id} ${shown.seq}`}>
          {shown.id ? <ConversationView id={shown.id} seq={shown.seq} /> : <StartPage />}
        </Fallback>
      </div>
      {page && (
        <SettingsDialog
          page={page}
          settings={settings}
          onPage={setPage}
          onChanged={() => setChanges((count) => count + 1)}
        />
      )}
      {browsing && <FolderBrowser use={browsing.use} onClose={() => setBrowsing(undefined)} />}
    </WindowContext>
  );
}
