// The starting points that make a new file. None of them changes the file that it starts from.
import { type ReactNode, useState } from "react";
import { call } from "../calls/call.ts";
import { LongField, SelectField, TextField } from "../parts/fields.tsx";
import { useWindow } from "../window/window-context.ts";
import { copyName } from "./copy-names.ts";
import { FileField, isPlaybook, TaskForm, type TaskFormProps } from "./task-forms.tsx";

const isWord = (path: string): boolean => /\.docx$/i.test(path);

/** Says that it switches editing on, where that is off, and does so when the form is sent. */
function WritingForm({
  overview: { id, folder },
  verb,
  work,
  onDone,
  children,
}: Pick<TaskFormProps, "overview" | "onDone"> & {
  verb: string;
  work(): Promise<unknown>;
  children: ReactNode;
}): ReactNode {
  const isForbidden = useWindow().policy?.highestMode === "read-only";
  const isReadOnly = folder?.mode !== "read-write";
  async function start(): Promise<void> {
    if (isReadOnly) await call("update", { id, mode: "read-write" });
    await work();
  }
  return (
    <TaskForm verb={verb} work={start} onDone={onDone}>
      {children}
      <p className="muted">
        {isForbidden
          ? "This saves a new file, which your organisation's policy does not allow."
          : `${isReadOnly ? "This switches the folder to Edit with approval. " : ""}You approve the new file before it is saved, and the original stays as it is.`}
      </p>
    </TaskForm>
  );
}

export function RespondForm({ files, library, ...form }: TaskFormProps): ReactNode {
  const playbooks = [...library.documents, ...files];
  const [theirs, setTheirs] = useState("");
  const [ours, setOurs] = useState("");
  const [playbook, setPlaybook] = useState(playbooks.find(isPlaybook) ?? "");
  const [wishes, setWishes] = useState("");
  const text = [
    `Respond to their markup in ${theirs}. Work on a copy named ${copyName(theirs, "our response", files)}.`,
    ours && `Compare it with our last draft, ${ours}, to find what they changed without tracking.`,
    playbook && `Our positions are in ${playbook}.`,
    wishes.trim(),
    "Accept, reject or counter every change, and answer every comment. Reveal no fallback. Then give me a table of the issues: what they asked, what you did, and what is left for me to decide.",
  ];
  const send = (): Promise<unknown> => call("send", { id: form.overview.id, text: text.filter(Boolean).join("\n") });
  return (
    <WritingForm verb="Respond" work={send} {...form}>
      <FileField first label="Their draft" files={files.filter(isWord)} value={theirs} onChange={setTheirs} />
      <FileField
        optional
        label="Our last draft"
        files={files.filter((path) => path !== theirs)}
        value={ours}
        onChange={setOurs}
      />
      <FileField optional label="Playbook" files={playbooks} value={playbook} onChange={setPlaybook} />
      <TextField
        label="Instructions"
        placeholder="Optional, such as: We act for the Customer."
        value={wishes}
        onChange={setWishes}
      />
    </WritingForm>
  );
}

export function SendForm({ files, library: _, ...form }: TaskFormProps): ReactNode {
  const [path, setPath] = useState("");
  const [changes, setChanges] = useState("keep");
  const output = copyName(path, changes === "keep" ? "to send" : "clean", files);
  const text = `Prepare ${path} to send, as ${output}, ${changes === "keep" ? "keeping" : "accepting"} the tracked changes.\nFirst check it for broken references and blanks. Keep only the comments that are plainly written for the other side, and none if in doubt. Tell me what was removed, and what could not be inspected.`;
  return (
    <WritingForm verb="Prepare" work={() => call("send", { id: form.overview.id, text })} {...form}>
      <FileField first label="Draft" files={files.filter(isWord)} value={path} onChange={setPath} />
      <SelectField
        label="Tracked changes"
        hint="Hidden text and file properties are removed. The approval lists every comment that will leave."
        value={changes}
        onChange={setChanges}
        options={[
          ["keep", "Keep them, for a marked copy"],
          ["accept", "Accept them all, for a clean copy"],
        ]}
      />
    </WritingForm>
  );
}

export function TemplateForm({ files, library, ...form }: TaskFormProps): ReactNode {
  const [template, setTemplate] = useState("");
  const [facts, setFacts] = useState("");
  const text = `Fill the template ${template}, and save it with no tracking as ${copyName(template, "filled", files)}.\n${facts.trim()}\nChange nothing but the blanks. Invent nothing: leave a blank that you cannot fill, and list those that are left.`;
  return (
    <WritingForm verb="Fill it in" work={() => call("send", { id: form.overview.id, text })} {...form}>
      <FileField
        first
        label="Template"
        files={[...library.documents, ...files].filter(isWord)}
        value={template}
        onChange={setTemplate}
      />
      <LongField
        required
        rows={4}
        label="Details"
        hint="The parties, dates and figures, or the name of a file that has them."
        value={facts}
        onChange={setFacts}
      />
    </WritingForm>
  );
}

export function RedactForm({ files, library: _, ...form }: TaskFormProps): ReactNode {
  const [path, setPath] = useState("");
  const [what, setWhat] = useState("");
  const text = `Redact ${path}, and save the copy as ${copyName(path, "redacted", files)}. Remove:\n${what.trim()}\nRead the whole file first, and include every short form and other spelling. Tell me of anything left that could still give them away.`;
  return (
    <WritingForm verb="Redact" work={() => call("send", { id: form.overview.id, text })} {...form}>
      <FileField
        first
        label="Document"
        files={files.filter((file) => /\.(docx|pdf)$/i.test(file))}
        value={path}
        onChange={setPath}
      />
      <LongField
        required
        rows={4}
        label="What to remove"
        hint="Exact words, or a description such as: all prices, and the names of people."
        value={what}
        onChange={setWhat}
      />
    </WritingForm>
  );
}
