import { type ReactNode, useEffect, useState } from "react";
import { call } from "../calls/call.ts";
import { finishSaving } from "../calls/download.ts";
import { useAction } from "../calls/use-action.ts";
import { Button } from "../parts/button.tsx";
import { Form, Tick } from "../parts/fields.tsx";
import { Busy, ProblemNotice } from "../parts/notice.tsx";

interface KeyToSave {
  recoveryKey: string;
  reply(saved: boolean): void;
}

export function RecoveryKeySheet({ recoveryKey, reply }: KeyToSave): ReactNode {
  const [saved, setSaved] = useState(false);
  const saving = useAction();
  const save = (): void => saving.run(() => call("saveRecoveryKey", { recoveryKey }).then(finishSaving));
  return (
    <Form onSubmit={() => reply(true)}>
      <p className="lead">
        If you lose your devices or forget your passphrase, this key is the only way back to your Conversations. Nobody
        can reset it, and it will not be shown again.
      </p>
      <figure className="printed">
        <figcaption>Junior Sealed recovery key</figcaption>
        <p className="secret">{recoveryKey}</p>
      </figure>
      <div className="buttons">
        <Button icon="file" onClick={() => print()}>
          Print
        </Button>
        <Button icon="export" onClick={save}>
          Save as a file
        </Button>
      </div>
      <p className="muted">
        A saved file is not sealed, and opens everything without your passphrase. Move it off this computer.
      </p>
      <ProblemNotice problem={saving.problem} />
      <Tick checked={saved} onChange={setSaved}>
        I have put it somewhere safe, away from this computer
      </Tick>
      <div className="buttons end">
        <Button look="primary" type="submit" disabled={!saved}>
          Continue
        </Button>
      </div>
    </Form>
  );
}

/** The key that setting up made. Leaving before the last click keeps it in the vault. */
export function FirstRecoveryKey({ onSaved }: { onSaved(): void }): ReactNode {
  const [shown, setShown] = useState<KeyToSave>();
  const { run, problem } = useAction();
  const take = (): void =>
    run((signal) =>
      call("takeRecoveryKey", {}, { signal, onUpdate: (update, reply) => setShown({ ...update, reply }) }).then(
        onSaved,
      ),
    );
  useEffect(take, []);
  if (problem) return <ProblemNotice problem={problem} retry={take} />;
  return shown ? <RecoveryKeySheet {...shown} /> : <Busy>One moment…</Busy>;
}
