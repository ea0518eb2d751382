import type { ReactNode } from "react";
import type { Query } from "../calls/use-query.ts";
import { Dialog } from "../parts/dialog.tsx";
import { Busy, ProblemNotice } from "../parts/notice.tsx";
import { Tabs } from "../parts/tabs.tsx";
import { SETTINGS_PAGES, type SettingsPage } from "../window/window-context.ts";
import { DevicesPage } from "./devices-page.tsx";
import { GeneralPage } from "./general-page.tsx";
import { ModelForm } from "./model-form.tsx";
import { RetentionPage } from "./retention-page.tsx";
import { Trial } from "./trial.tsx";

interface SettingsProps {
  page: SettingsPage;
  settings: Query<"settings">;
  onPage(page: SettingsPage | undefined): void;
  onChanged(): void;
}

export function SettingsDialog({
  page,
  settings: { data, problem, reload },
  onPage,
  onChanged,
}: SettingsProps): ReactNode {
  return (
    <Dialog title="Settings" onClose={() => onPage(undefined)}>
      <Tabs label="Settings" tabs={SETTINGS_PAGES} current={page} onChange={onPage} />
      <div className="stack settings-page" role="tabpanel" aria-label={page}>
        <ProblemNotice problem={problem} retry={reload} />
        {!data && !problem && <Busy>One moment…</Busy>}
        {data && page === "General" && <GeneralPage settings={data} onChanged={onChanged} />}
        {data && page === "Model" && <ModelForm settings={data} saveLabel="Save" onSaved={onChanged} />}
        {data && page === "Model" && <Trial />}
        {data && page === "Devices" && <DevicesPage settings={data} onChanged={onChanged} />}
        {page === "Retention" && <RetentionPage />}
      </div>
    </Dialog>
  );
}
