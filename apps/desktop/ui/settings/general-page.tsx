import { type ReactNode, useState } from "react";
import { call, type Input, type Result } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Form, SelectField, TextField } from "../parts/fields.tsx";
import { NewPassphrase } from "../parts/new-passphrase.tsx";
import { Notice, ProblemNotice } from "../parts/notice.tsx";
import { roughly } from "../plain-words.ts";
import { LibrarySetting } from "../tasks/library-setting.tsx";
import { keysFor, SHORTCUTS } from "../window/shortcuts.ts";

function PassphraseDialog({ hasOne, onClose }: { hasOne: boolean; onClose(changed: boolean): void }): ReactNode {
  const [current, setCurrent] = useState("");
  const [passphrase, setPassphrase] = useState("");
  const action = useAction();
  return (
    <Dialog title="Choose a passphrase" onClose={() => onClose(false)}>
      <Form
        onSubmit={() => action.run(() => call("changePassphrase", { passphrase, current }).then(() => onClose(true)))}
      >
        {hasOne && (
          <TextField first required type="password" label="Current passphrase" value={current} onChange={setCurrent} />
        )}
        <NewPassphrase first={!hasOne} value={passphrase} onChange={setPassphrase} />
        <ProblemNotice problem={action.problem} />
        <div className="buttons end">
          <Button look="primary" type="submit" busy={action.busy}>
            Use this passphrase
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

export function GeneralPage({ settings, onChanged }: { settings: Result<"settings">; onChanged(): void }): ReactNode {
  const [author, setAuthor] = useState(settings.author);
  const [minutes, setMinutes] = useState(settings.idleLockMinutes);
  const [passphrase, setPassphrase] = useState<"choosing" | "changed">();
  const [naming, timing] = [useAction(), useAction()];
  const save = (change: Input<"savePreferences">) => (): Promise<void> =>
    call("savePreferences", change).then(onChanged);
  /** The field shows a time only while it is being saved or once it has been. */
  async function saveMinutes(idleLockMinutes: number): Promise<void> {
    setMinutes(idleLockMinutes);
    await save({ idleLockMinutes })().catch((error) => {
      setMinutes(minutes);
      throw error;
    });
  }
  const waits = [...new Set([1, 5, 15, 60, minutes])]
    .filter(Boolean)
    .map((wait): [string, string] => [`${wait}`, `After ${roughly(wait * 60)} without use`]);
  return (
    <>
      <Form className="field-and-button" onSubmit={() => naming.run(save({ author }))}>
        <TextField
          label="Your name on tracked changes"
          placeholder="Your name on this computer"
          maxLength={200}
          value={author}
          onChange={setAuthor}
        />
        <Button type="submit" disabled={author === settings.author}>
          Save
        </Button>
      </Form>
      <div className="field-and-button">
        <SelectField
          label="Lock by itself"
          value={`${minutes}`}
          options={[...waits, ["0", "Never"]]}
          onChange={(value) => timing.run(() => saveMinutes(Number(value)))}
        />
        <Button onClick={() => setPassphrase("choosing")}>
          {settings.hasPassphrase ? "Change passphrase" : "Set a passphrase"}
        </Button>
      </div>
      {!settings.hasPassphrase && (
        <Notice icon="lock">
          Your system's keychain protects your keys, so anyone at this computer can unlock the app while you are signed
          in. Set a passphrase to stop that.
        </Notice>
      )}
      {passphrase === "changed" && <Notice tone="good">Your passphrase has been changed.</Notice>}
      <ProblemNotice problem={naming.problem ?? timing.problem} />
      <LibrarySetting />
      <h3>Keyboard</h3>
      <dl className="facts shortcuts">
        {Object.values(SHORTCUTS).map((shortcut) => (
          <div key={shortcut.does}>
            <dt>{shortcut.does}</dt>
            <dd>
              <kbd>{keysFor(shortcut)}</kbd>
            </dd>
          </div>
        ))}
      </dl>
      {passphrase === "choosing" && (
        <PassphraseDialog
          hasOne={settings.hasPassphrase}
          onClose={(changed) => {
            setPassphrase(changed ? "changed" : undefined);
            onChanged();
          }}
        />
      )}
    </>
  );
}
