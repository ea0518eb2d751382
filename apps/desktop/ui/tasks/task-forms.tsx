import { type ReactNode, useState } from "react";
import type { ShownOverview } from "../../host/watch-conversation.ts";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { useConversation } from "../conversation/conversation-context.ts";
import { Button } from "../parts/button.tsx";
import { Form, LongField, SelectField, TextField } from "../parts/fields.tsx";
import { ProblemNotice } from "../parts/notice.tsx";
import { useWindow } from "../window/window-context.ts";
import type { ShownLibrary } from "./library-setting.tsx";

export interface TaskFormProps {
  files: string[];
  library: ShownLibrary;
  overview: ShownOverview;
  onDone(): void;
}

export const isPlaybook = (path: string): boolean => /playbook/i.test(path);

export function FileField({
  files,
  optional,
  ...field
}: {
  files: string[];
  label: string;
  first?: boolean;
  optional?: boolean;
  value: string;
  onChange(path: string): void;
}): ReactNode {
  return (
    <SelectField
      required={!optional}
      {...field}
      options={[["", optional ? "None" : "Choose a file"], ...files.map((path): [string, string] => [path, path])]}
    />
  );
}

export function TaskForm({
  verb,
  work,
  onDone,
  children,
}: {
  verb: string;
  work(): Promise<unknown>;
  onDone(): void;
  children: ReactNode;
}): ReactNode {
  const { showSettings } = useWindow();
  const action = useAction();
  return (
    <Form onSubmit={() => action.run(() => work().then(onDone))}>
      {children}
      <ProblemNotice problem={action.problem} />
      <div className="buttons end">
        {action.problem?.code.startsWith("model_") && (
          <Button onClick={() => showSettings("Model")}>Choose a model</Button>
        )}
        <Button look="primary" type="submit" busy={action.busy}>
          {verb}
        </Button>
      </div>
    </Form>
  );
}

export function SummaryForm({ files, overview: { id }, onDone }: TaskFormProps): ReactNode {
  const [contract, setContract] = useState("");
  const text = `Summarise ${contract}.\nCover the parties, term and renewal, payment, termination, liability and governing law, and then anything unusual. Quote the words that matter.`;
  return (
    <TaskForm verb="Summarise" work={() => call("send", { id, text })} onDone={onDone}>
      <FileField first label="Contract" files={files} value={contract} onChange={setContract} />
    </TaskForm>
  );
}

export function PlaybookForm({ files, library, overview: { id }, onDone }: TaskFormProps): ReactNode {
  const playbooks = [...library.documents, ...files];
  const [contract, setContract] = useState("");
  const [playbook, setPlaybook] = useState(playbooks.find(isPlaybook) ?? "");
  const [client, setClient] = useState("");
  const side = client.trim() && ` We act for ${client.trim()}.`;
  const text = `Review ${contract} against ${playbook}.${side}\nFor each position, quote what the contract says, say whether it is acceptable, and suggest wording where it is not. Put the most serious first.`;
  return (
    <TaskForm verb="Review" work={() => call("send", { id, text })} onDone={onDone}>
      <FileField first label="Contract" files={files} value={contract} onChange={setContract} />
      <FileField label="Playbook" files={playbooks} value={playbook} onChange={setPlaybook} />
      <TextField label="We act for" placeholder="Optional, such as the Customer" value={client} onChange={setClient} />
    </TaskForm>
  );
}

export function CompareForm({ files, onDone }: TaskFormProps): ReactNode {
  const { showBeside } = useConversation();
  const [original, setOriginal] = useState("");
  const [revised, setRevised] = useState("");
  return (
    <TaskForm verb="Compare" work={async () => showBeside({ kind: "comparison", original, revised })} onDone={onDone}>
      <FileField first label="Earlier draft" files={files} value={original} onChange={setOriginal} />
      <FileField
        label="Later draft"
        files={files.filter((path) => path !== original)}
        value={revised}
        onChange={setRevised}
      />
      <p className="muted">The comparison is made on this computer, with no model.</p>
    </TaskForm>
  );
}

export function SkillForm({ name, files, overview: { id }, onDone }: TaskFormProps & { name: string }): ReactNode {
  const [file, setFile] = useState("");
  const [wishes, setWishes] = useState("");
  const request = `Apply it to ${file || "this folder"}. ${wishes}`.trim();
  return (
    <TaskForm verb="Start" work={() => call("startSkill", { id, name, request })} onDone={onDone}>
      <SelectField
        first
        label="Apply it to"
        value={file}
        onChange={setFile}
        options={[["", "The whole folder"], ...files.map((path): [string, string] => [path, path])]}
      />
      <LongField
        rows={3}
        label="Anything to add"
        hint="Optional, such as which party we act for."
        value={wishes}
        onChange={setWishes}
      />
    </TaskForm>
  );
}
