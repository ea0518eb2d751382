import { createElement, type ReactNode, useState } from "react";
import type { ShownCell, ShownTable } from "../../host/watch-conversation.ts";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { useConversation } from "../conversation/conversation-context.ts";
import { ExportDialog } from "../conversation/export-dialog.tsx";
import { QuotationCheck } from "../conversation/quotation-check.tsx";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { LongField } from "../parts/fields.tsx";
import { Busy, ProblemNotice } from "../parts/notice.tsx";
import { counted } from "../plain-words.ts";
import { TaskForm } from "./task-forms.tsx";

/** A table of thousands of rows would make every update slow. */
const ROWS_AT_A_TIME = 100;

function Cell({ file, cell, blank }: { file: string; cell: ShownCell | null; blank: string }): ReactNode {
  if (!cell) return <td className="muted">{blank}</td>;
  return (
    <td>
      <p>{cell.answer}</p>
      {cell.quotations.map((quotation) => (
        <blockquote key={quotation.start}>
          “{quotation.text}” <QuotationCheck quotation={quotation} file={file} />
        </blockquote>
      ))}
      {cell.quotations.length === 0 && <small>No quotation, so not checked.</small>}
    </td>
  );
}

function AddQuestions({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const [text, setText] = useState("");
  return (
    <Dialog title="Add a question" onClose={onClose}>
      <TaskForm
        verb="Add to the table"
        work={() => call("continueTable", { id, more: text.split("\n") })}
        onDone={onClose}
      >
        <LongField
          first
          required
          rows={3}
          label="Questions"
          hint="One on each line. The answers that you have are kept."
          value={text}
          onChange={setText}
        />
      </TaskForm>
    </Dialog>
  );
}

interface ReviewTableProps {
  table: ShownTable;
  running: boolean;
  /** For an approval. */
  waiting: boolean;
  children: ReactNode;
}

export function ReviewTable({ table: { questions, rows }, running, waiting, children }: ReviewTableProps): ReactNode {
  const { id, showBeside } = useConversation();
  const [exporting, setExporting] = useState(false);
  const [adding, setAdding] = useState(false);
  const [shown, setShown] = useState(ROWS_AT_A_TIME);
  const action = useAction();
  const done = rows.filter(({ cells }) => !cells.includes(null)).length;
  const quotations = rows.flatMap(({ cells }) => cells.flatMap((cell) => cell?.quotations ?? []));
  const unfound = quotations.filter(({ found }) => !found).length;
  const doubtful = quotations.filter(({ found, isSound }) => found && !isSound).length;
  const failed = rows.filter(({ error }) => error).length;
  const incomplete = rows.filter(({ partlyRead }) => partlyRead).length;
  const progress = [
    `${done} of ${counted(rows.length, "contract")} reviewed.`,
    failed && `${failed} could not be.`,
    incomplete && `${incomplete} could be read only in part.`,
    unfound && `${counted(unfound, "quotation")} not found.`,
    doubtful && `${counted(doubtful, "quotation")} to check.`,
  ]
    .filter(Boolean)
    .join(" ");
  return (
    <div className="review stack" role="tabpanel" aria-label="Table">
      <div className="buttons spread">
        {running ? <Busy>{progress}</Busy> : <p role="status">{progress}</p>}
        <div className="buttons">
          {running && (
            <Button icon="stop" onClick={() => action.run(() => call("stop", { id }))}>
              Stop
            </Button>
          )}
          {!running && !waiting && done < rows.length && (
            <Button look="primary" onClick={() => action.run(() => call("continueTable", { id }))}>
              Fill in the rest
            </Button>
          )}
          {!running && !waiting && (
            <Button icon="add" onClick={() => setAdding(true)}>
              Add a question
            </Button>
          )}
          <Button icon="export" onClick={() => setExporting(true)}>
            Export to Excel
          </Button>
        </div>
      </div>
      <ProblemNotice problem={action.problem} />
      {children}
      <div className="table-scroller">
        <table aria-label="Review table">
          <thead>
            <tr>
              {["Contract", ...questions].map((question, key) => createElement("th", { key, scope: "col" }, question))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, shown).map(({ file, cells, error, partlyRead }) => (
              <tr key={file}>
                <th scope="row">
                  <button type="button" className="link" onClick={() => showBeside({ kind: "document", path: file })}>
                    {file}
                  </button>
                  {error && <p className="row-problem">{error}</p>}
                  {partlyRead && <p className="row-problem">Read only in part: {partlyRead}</p>}
                </th>
                {cells.map((cell, index) => (
                  <Cell
                    key={questions[index]}
                    file={file}
                    cell={cell}
                    blank={error ? "Not reviewed" : running ? "…" : "No answer yet"}
                  />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {shown < rows.length && (
        <Button onClick={() => setShown(shown + ROWS_AT_A_TIME)}>Show more rows ({rows.length - shown} left)</Button>
      )}
      {adding && <AddQuestions id={id} onClose={() => setAdding(false)} />}
      {exporting && <ExportDialog hasTable onClose={() => setExporting(false)} />}
    </div>
  );
}
