import { type ReactNode, useState } from "react";
import { call } from "../calls/call.ts";
import { Button } from "../parts/button.tsx";
import { LongField, SelectField, Tick } from "../parts/fields.tsx";
import { useWindow } from "../window/window-context.ts";
import { isPlaybook, TaskForm, type TaskFormProps } from "./task-forms.tsx";

const USUAL_QUESTIONS =
  "How long does it last?\nCan we terminate for convenience?\nWhat is the cap on liability?\nWhich law governs it?";
/** With more than this, choosing them all is the user's own decision. */
const MOST_TICKED_AT_FIRST = 25;

export function TableForm({ files, library: { questionSets }, overview, onDone }: TaskFormProps): ReactNode {
  const { show, relist } = useWindow();
  const likely = files.filter((path) => /\.(docx?|pdf|rtf|odt|zip)$/i.test(path) && !isPlaybook(path));
  const [chosen, setChosen] = useState(likely.length <= MOST_TICKED_AT_FIRST ? likely : []);
  const [questions, setQuestions] = useState(USUAL_QUESTIONS);
  async function start(): Promise<void> {
    const wanted = { files: files.filter((path) => chosen.includes(path)), questions: questions.split("\n") };
    show((await call("startTable", { id: overview.id, ...wanted })).id);
    relist();
  }
  return (
    <TaskForm verb="Build the table" work={start} onDone={onDone}>
      {questionSets.length > 0 && (
        <SelectField
          label="Question set"
          value={questionSets.find((set) => set.questions.join("\n") === questions)?.path ?? ""}
          options={[
            ["", "Your own questions"],
            ...questionSets.map(({ path, name }): [string, string] => [path, name]),
          ]}
          onChange={(path) => setQuestions(questionSets.find((set) => set.path === path)?.questions.join("\n") ?? "")}
        />
      )}
      <LongField
        first
        required
        rows={5}
        label="Questions"
        hint="One on each line. Each becomes a column."
        value={questions}
        onChange={setQuestions}
      />
      <fieldset>
        <legend>
          Contracts ({chosen.length} of {files.length})
          <Button look="quiet" onClick={() => setChosen(chosen.length > 0 ? [] : files)}>
            {chosen.length > 0 ? "Choose none" : "Choose all"}
          </Button>
        </legend>
        <div className="ticks">
          {files.map((path) => (
            <Tick
              key={path}
              checked={chosen.includes(path)}
              onChange={(ticked) => setChosen(ticked ? [...chosen, path] : chosen.filter((other) => other !== path))}
            >
              {path}
            </Tick>
          ))}
        </div>
      </fieldset>
    </TaskForm>
  );
}
