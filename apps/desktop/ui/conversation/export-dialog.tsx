import { type ReactNode, useState } from "react";
import { call, type Input } from "../calls/call.ts";
import { finishSaving } from "../calls/download.ts";
import { useAction } from "../calls/use-action.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Form, SelectField, Tick } from "../parts/fields.tsx";
import { Notice, ProblemNotice } from "../parts/notice.tsx";
import { useWindow } from "../window/window-context.ts";
import { useConversation } from "./conversation-context.ts";

type Format = Input<"export">["format"];

const FORMATS: [Format, string][] = [
  ["xlsx", "The table, for Excel (XLSX)"],
  ["csv", "The table, as CSV"],
  ["docx", "The messages, for Word (DOCX)"],
  ["markdown", "The messages, as Markdown"],
];

export function ExportDialog({ hasTable, onClose }: { hasTable: boolean; onClose(): void }): ReactNode {
  const { id } = useConversation();
  const [format, setFormat] = useState<Format>(hasTable ? "xlsx" : "docx");
  const [toolResults, setToolResults] = useState(false);
  const action = useAction();
  const forbidden = useWindow().policy?.allowExport === false;
  async function save(signal: AbortSignal): Promise<void> {
    if (finishSaving(await call("export", { id, format, toolResults }, { signal }))) onClose();
  }
  return (
    <Dialog title="Export a copy" onClose={onClose}>
      <Form onSubmit={() => action.run(save)}>
        <Notice tone="warning">
          {forbidden
            ? "Your organisation's policy does not allow unsealed copies. Ask your administrator."
            : "The copy is not sealed. Anyone who gets the file can read it, and it does not expire with this Conversation."}
        </Notice>
        <SelectField
          first
          label="Format"
          value={format}
          options={FORMATS.slice(hasTable ? 0 : 2)}
          onChange={(value) => setFormat(value as Format)}
        />
        {format !== "csv" && format !== "xlsx" && (
          <Tick checked={toolResults} onChange={setToolResults}>
            Include the text that was read from documents
          </Tick>
        )}
        <ProblemNotice problem={action.problem} />
        <div className="buttons end">
          <Button onClick={onClose}>Cancel</Button>
          <Button look="primary" type="submit" disabled={forbidden} busy={action.busy}>
            Save unsealed copy
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
