import type { ReactNode } from "react";
import { call, type Result } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { useQuery } from "../calls/use-query.ts";
import { Button } from "../parts/button.tsx";
import { Notice, ProblemNotice } from "../parts/notice.tsx";
import { counted } from "../plain-words.ts";
import { useWindow } from "../window/window-context.ts";

export type ShownLibrary = Result<"library">;

/** Tells the starting points on the screen to look again. */
export const libraryChanges = new EventTarget();

export function LibraryProblems({ library }: { library?: ShownLibrary }): ReactNode {
  return library?.problems.map((problem) => (
    <Notice key={problem} tone="warning">
      {problem}
    </Notice>
  ));
}

function holdings({ hasInstructions, skills, questionSets, documents }: ShownLibrary): string {
  return [
    hasInstructions ? "standing instructions" : "no standing instructions",
    counted(skills.filter(({ isOwn }) => isOwn).length, "skill"),
    counted(questionSets.length, "question set"),
    counted(documents.length, "other document"),
  ].join(", ");
}

export function LibrarySetting(): ReactNode {
  const { chooseFolder } = useWindow();
  const { data, problem, reload } = useQuery("library", {});
  const action = useAction();
  async function set(path?: string): Promise<void> {
    await call("setLibrary", { path });
    reload();
    libraryChanges.dispatchEvent(new Event("change"));
  }
  return (
    <>
      <h3>Library</h3>
      <p className="muted">
        A folder of your own playbooks and templates, which every Conversation can read and none can change. Put
        standing instructions in a file named instructions, lists of questions in a folder named questions, and each
        skill in a SKILL.md.
      </p>
      {data?.path && (
        <Notice icon="playbook">
          {data.path} has {holdings(data)}.
        </Notice>
      )}
      <LibraryProblems library={data} />
      <ProblemNotice problem={action.problem ?? problem} />
      <div className="buttons">
        <Button icon="folder" onClick={() => action.run(() => chooseFolder(set))}>
          {data?.path ? "Choose another library" : "Choose a library"}
        </Button>
        {data?.path && <Button onClick={() => action.run(() => set())}>Stop using it</Button>}
      </div>
    </>
  );
}
