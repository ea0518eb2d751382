// What a model might say about the sample contracts.
import type { MockReply, MockRequest } from "../../support/mock-provider.ts";
import { recorded, rowAsked } from "../../support/table-model.ts";

export const THEIRS = "Services Agreement - supplier's draft.docx";
export const OURS = "Services Agreement - our draft.docx";
export const EDIT_REQUEST = "Put the notice period back to sixty days.";

const REVIEW = `The supplier's draft departs from your playbook in **three places**, and one of them was not tracked.

| Topic | Their draft | Your limit | Verdict |
| --- | --- | --- | --- |
| Liability cap | "limited to half the fees paid" | The yearly fees | Reject |
| Exit | "one hundred and eighty days' written notice" | Ninety days | Reject |
| Payment | "within fourteen days of a valid invoice" | Thirty days | Negotiate |

### The change that was not tracked

> "The Customer may terminate this Agreement for convenience by giving one hundred and eighty days' written notice." (${THEIRS}, clause 4.2)

Your draft said sixty days. The supplier also promises "service credits of ten per cent for each outage".`;

const servicesRow = (cap: string): MockReply =>
  recorded(
    ["Three years, renewing yearly.", "This Agreement lasts for three years"],
    ["A multiple of the yearly fees.", `limited to ${cap} the fees paid in the twelve months`],
  );

const ROWS: Record<string, MockReply> = {
  "Mutual NDA.docx": recorded(
    ["Two years, and the duties last seven more.", "This Agreement lasts for two years."],
    ["=There is no cap.", "Liability under this Agreement is wholly unlimited."],
  ),
  [OURS]: servicesRow("twice"),
  [THEIRS]: servicesRow("half"),
};

const read = (...paths: string[]): MockReply => ({
  toolCalls: paths.map((path) => ({ name: "readFile", input: { path } })),
});

export function sampleModel(request: MockRequest): MockReply | string {
  const { messages } = request;
  const question = messages.findLast(({ role }) => role === "user")?.text ?? "";
  const hasResult = messages.at(-1)?.role === "tool";
  const row = rowAsked(request);
  if (row) return row.questions.length === 2 ? ROWS[row.path] : recorded(["2027-03-01"]);
  if (question.startsWith("Review ")) return hasResult ? REVIEW : read(THEIRS, "Playbook.docx");
  if (!question.includes(EDIT_REQUEST)) return "Nothing else needs your attention.";
  if (hasResult && messages.at(-1)?.text.includes("The user denied this")) return "Nothing was changed.";
  const edits = [
    { oldText: "one hundred and eighty days'", newText: "sixty days'", comment: "This change was not tracked." },
  ];
  return hasResult
    ? "Clause 4.2 is back to sixty days, as a tracked change."
    : { toolCalls: [{ name: "editFile", input: { path: THEIRS, edits } }] };
}
