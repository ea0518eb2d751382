import type { ReactNode } from "react";
import { useAction } from "../calls/use-action.ts";
import { Button } from "./button.tsx";
import { Dialog } from "./dialog.tsx";
import { ProblemNotice } from "./notice.tsx";

interface ConfirmDialogProps {
  title: string;
  /** The label of the button that does the work. */
  verb: string;
  work(): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

/** Asks before a step that cannot be taken back. It closes when the work is done, and otherwise shows why it failed. */
export function ConfirmDialog({ title, verb, work, onClose, children }: ConfirmDialogProps): ReactNode {
  const action = useAction();
  return (
    <Dialog title={title} onClose={onClose}>
      {children}
      <ProblemNotice problem={action.problem} />
      <div className="buttons end">
        <Button onClick={onClose}>Cancel</Button>
        <Button look="danger" busy={action.busy} onClick={() => action.run(() => work().then(onClose))}>
          {verb}
        </Button>
      </div>
    </Dialog>
  );
}
