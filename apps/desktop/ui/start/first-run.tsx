import { type ReactNode, useState } from "react";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { useQuery } from "../calls/use-query.ts";
import { Button } from "../parts/button.tsx";
import { Busy, Notice, ProblemNotice } from "../parts/notice.tsx";
import { roughly } from "../plain-words.ts";
import { ModelForm } from "../settings/model-form.tsx";
import { FirstRecoveryKey } from "../settings/recovery-key.tsx";
import { Frame } from "./frame.tsx";

/** What follows setting up. Its last step, a folder, is the main window's own empty state. */
export function FirstRun(): ReactNode {
  const settings = useQuery("settings", {});
  const policy = useQuery("policy", {}).data;
  const [keySaved, setKeySaved] = useState(false);
  const action = useAction();
  const finish = (): void => action.run(() => call("finishFirstRun", {}));
  if (!settings.data) {
    return (
      <Frame title="Setting up">
        {settings.problem ? (
          <ProblemNotice problem={settings.problem} retry={settings.reload} />
        ) : (
          <Busy>One moment…</Busy>
        )}
      </Frame>
    );
  }
  if (settings.data.recoveryKeyUnseen && !keySaved) {
    return (
      <Frame step="Two steps to go" title="Save your recovery key">
        <FirstRecoveryKey onSaved={() => setKeySaved(true)} />
      </Frame>
    );
  }
  const skip = (
    <Button look="quiet" onClick={finish}>
      Skip for now
    </Button>
  );
  return (
    <Frame step="Last step" title="Choose a model">
      <p className="lead">The model answers your questions. Reading, searching and comparing work without one.</p>
      {settings.data.modelUnchosen && !settings.data.modelIsFixed && (
        <Notice tone="warning">
          This computer no longer has your earlier choice of model. Nothing is sent to any model until you choose one.
        </Notice>
      )}
      <Notice icon="clock">
        Each Conversation is deleted {policy ? roughly(policy.retentionSeconds) : "at most 14 days"} after you last use
        it, and the app warns you first. Your files are never deleted.
      </Notice>
      <ModelForm settings={settings.data} saveLabel="Continue" onSaved={finish} otherwise={skip} />
      <ProblemNotice problem={action.problem} />
    </Frame>
  );
}
