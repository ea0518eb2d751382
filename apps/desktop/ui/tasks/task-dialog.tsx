import type { ReactNode } from "react";
import type { ShownOverview } from "../../host/watch-conversation.ts";
import { useQuery } from "../calls/use-query.ts";
import { Dialog } from "../parts/dialog.tsx";
import type { IconName } from "../parts/icon.tsx";
import { Busy, Notice, ProblemNotice } from "../parts/notice.tsx";
import { RedactForm, RespondForm, SendForm, TemplateForm } from "./negotiation-forms.tsx";
import { TableForm } from "./table-form.tsx";
import { CompareForm, PlaybookForm, SkillForm, SummaryForm, type TaskFormProps } from "./task-forms.tsx";

export interface Task {
  title: string;
  purpose: string;
  icon: IconName;
  Form(props: TaskFormProps): ReactNode;
}

export const TASKS: Task[] = [
  {
    title: "Summarise a contract",
    purpose: "Parties, term, money, exits and anything unusual.",
    icon: "list",
    Form: SummaryForm,
  },
  {
    title: "Review against a playbook",
    purpose: "Where a draft departs from your positions.",
    icon: "playbook",
    Form: PlaybookForm,
  },
  {
    title: "Compare two drafts",
    purpose: "Every change, even those that were not tracked.",
    icon: "compare",
    Form: CompareForm,
  },
  {
    title: "Build a review table",
    purpose: "The same questions, asked of many contracts.",
    icon: "table",
    Form: TableForm,
  },
  {
    title: "Respond to their markup",
    purpose: "An answer to every change and comment, on a copy.",
    icon: "edit",
    Form: RespondForm,
  },
  {
    title: "Prepare to send",
    purpose: "A marked or clean copy, without what is private.",
    icon: "export",
    Form: SendForm,
  },
  {
    title: "Fill a template",
    purpose: "A new document from your form and the details.",
    icon: "copy",
    Form: TemplateForm,
  },
  { title: "Redact", purpose: "A copy from which the words are really gone.", icon: "shield", Form: RedactForm },
];

/** A skill's name is written like `triage-an-nda`. Its description shows how such a word as NDA is spelled. */
export function skillTask({ name, description }: { name: string; description: string }): Task {
  const capitals = description.match(/\b[A-Z]{2,}\b/g) ?? [];
  const words = name.split("-").map((word) => capitals.find((one) => one.toLowerCase() === word) ?? word);
  return {
    title: words.join(" ").replace(/^./, (first) => first.toUpperCase()),
    purpose: description.replace(/^(.{120}\S*)\s.+/s, "$1…"),
    icon: "playbook",
    Form: (props) => <SkillForm name={name} {...props} />,
  };
}

export function TaskDialog({
  task,
  overview,
  onClose,
}: {
  task: Task;
  overview: ShownOverview;
  onClose(): void;
}): ReactNode {
  const { data, problem, reload } = useQuery("allFiles", { id: overview.id });
  const { data: library, ...libraryQuery } = useQuery("library", { folder: overview.folder?.path });
  return (
    <Dialog title={task.title} onClose={onClose}>
      <ProblemNotice problem={problem} retry={reload} />
      <ProblemNotice problem={libraryQuery.problem} retry={libraryQuery.reload} />
      {!data && !problem && <Busy>Looking through the folder…</Busy>}
      {data?.more && (
        <Notice tone="warning">
          This folder has more files than can be listed. Choose a smaller one to see them all.
        </Notice>
      )}
      {data?.files.length === 0 && !library?.documents.length && (
        <Notice icon="folder">This folder has no documents yet. Add some, or choose another folder.</Notice>
      )}
      {data && library && data.files.length + library.documents.length > 0 && (
        <task.Form files={data.files} library={library} overview={overview} onDone={onClose} />
      )}
    </Dialog>
  );
}
