import { type ReactNode, useEffect, useState } from "react";
import type { ShownOverview } from "../../host/watch-conversation.ts";
import { useQuery } from "../calls/use-query.ts";
import { Choice } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { IconButton } from "../parts/icon.tsx";
import { LibraryProblems, libraryChanges } from "./library-setting.tsx";
import { skillTask, TASKS, type Task, TaskDialog } from "./task-dialog.tsx";

function TaskChoices({ overview, onChoose }: { overview: ShownOverview; onChoose(task: Task): void }): ReactNode {
  const { data: library, reload } = useQuery("library", { folder: overview.folder?.path });
  useEffect(() => {
    libraryChanges.addEventListener("change", reload);
    return () => libraryChanges.removeEventListener("change", reload);
  }, [reload]);
  const choices = (tasks: Task[]): ReactNode => (
    <div className="choices">
      {tasks.map((task) => (
        <Choice key={task.title} icon={task.icon} title={task.title} onClick={() => onChoose(task)}>
          {task.purpose}
        </Choice>
      ))}
    </div>
  );
  return (
    <>
      <LibraryProblems library={library} />
      {choices(TASKS)}
      {library && <h3>Skills</h3>}
      {library && choices(library.skills.map(skillTask))}
    </>
  );
}

/** What an empty Conversation shows. */
export function StartingPoints({ overview }: { overview: ShownOverview }): ReactNode {
  const [task, setTask] = useState<Task>();
  const hasFolder = overview.folder?.path !== undefined;
  return (
    <div className="centred">
      <div className="stack roomy">
        <h2 className="display">What would you like to do?</h2>
        <p className="lead">
          {hasFolder
            ? "Start with one of these, or ask in your own words. Every quotation is checked against the document."
            : "Ask below, or add a folder above to work on your documents."}
        </p>
        {hasFolder && <TaskChoices overview={overview} onChoose={setTask} />}
      </div>
      {task && <TaskDialog task={task} overview={overview} onClose={() => setTask(undefined)} />}
    </div>
  );
}

/** The same starting points, later in a Conversation. */
export function TaskMenu({ overview, disabled }: { overview: ShownOverview; disabled: boolean }): ReactNode {
  const [open, setOpen] = useState<Task | "menu">();
  const close = (): void => setOpen(undefined);
  return (
    <>
      <IconButton icon="add" label="Start a task" disabled={disabled} onClick={() => setOpen("menu")} />
      {open === "menu" && (
        <Dialog title="Start a task" onClose={close}>
          <TaskChoices overview={overview} onChoose={setOpen} />
        </Dialog>
      )}
      {typeof open === "object" && <TaskDialog task={open} overview={overview} onClose={close} />}
    </>
  );
}
