// What a tool writes may be signed or sent, so its quotations are checked as those of a reply are.
import { describeQuotation, isSoundQuotation, type Quotation } from "@junior-sealed/protocol";
import { resolveDocument } from "../folder/resolve-path.ts";
import { checkQuotations } from "../quotations/check-quotations.ts";
import type { ToolContext } from "../tool.ts";
import type { CallOptions } from "../toolbox-api.ts";
import { counted } from "../tools/listing.ts";
import type { Plan } from "./plan.ts";
import type { Target } from "./target.ts";

/** In these, quotation marks are syntax. */
const CODE = /\.(?:jsonl?|ya?ml|toml|ini|xml|html?|svg|css|[cm]?[jt]s|py|sh|ps1|sql)$/i;
const QUOTED_FIELD = /(?<=^|[,;\t])"((?:[^"]|"")*)"(?=[,;\t]|\r?$)/gm;
const NOTE = /^\[\^([^\s\][]+)\]:[ \t]*(.*)/gm;
const FILE_ENDING = /\.(?:docx?|pdf|txt|md|rtf|odt|xlsx?|eml|msg|html?|pptx)\b/gi;
const LONGEST_NAME = 150;

/** The quotations in a new file. The file that it replaces bears none of them out, or an invented one would prove itself. */
export async function quotationsInFile(
  content: string,
  target: Target,
  context: ToolContext,
  call: CallOptions,
): Promise<Quotation[]> {
  if (CODE.test(target.path)) return [];
  const prose = /\.[ct]sv$/i.test(target.path) ? withoutFieldMarks(content) : content;
  if (!/["“„«「‘'>]/.test(prose)) return [];
  const paths = [...(call.documents ?? []), ...filesNamedIn(prose, context)].filter(
    (path) => found(context, path)?.real !== target.real,
  );
  const quotations = await checkQuotations(prose, paths, context, call);
  const inlined = withNotesInline(prose);
  if (inlined === prose) return quotations;
  const cited = Map.groupBy(await checkQuotations(inlined, paths, context, call), ({ text }) => text);
  return quotations.map((one) => ({ ...(cited.get(one.text)?.shift() ?? one), start: one.start, end: one.end }));
}

/** The quotations in comments for the margin of the file at `path`. */
export function quotationsInComments(
  comments: string[],
  path: string,
  context: ToolContext,
  call: CallOptions,
): Promise<Quotation[]> {
  return checkQuotations(comments.join("\n\n"), [path, ...(call.documents ?? [])], context, call);
}

/** The approval lists each quotation. The user and the model are both warned of one that is not borne out. */
export function withQuotations(plan: Plan, quotations: Quotation[]): Plan {
  if (quotations.length === 0) return plan;
  const sound = quotations.filter(isSoundQuotation);
  const doubts = quotations
    .filter((one) => !isSoundQuotation(one))
    .map((one) => `Check the quotation “${one.text.replace(/\s+/g, " ")}”: ${describeQuotation(one)}.`);
  const count = ` ${sound.length} of ${counted(quotations.length, "quotation")} passed the check.`;
  return {
    ...plan,
    summary: plan.summary + count,
    changes: [
      ...plan.changes,
      ...sound.map((one) => ({
        place: `quotation ${describeQuotation(one)}`,
        pieces: [{ kind: "same" as const, text: one.text }],
      })),
    ],
    warnings: [...(plan.warnings ?? []), ...doubts],
    result: [
      plan.result,
      ...(doubts.length > 0 ? ["", "Correct these quotations, or tell the user:", ...doubts] : []),
    ].join("\n"),
  };
}

/** The marks around a field quote nothing, and those inside it are doubled. Offsets stay as they are. */
function withoutFieldMarks(table: string): string {
  return table.replace(QUOTED_FIELD, (_, field: string) => {
    let count = 0;
    return ` ${field.replaceAll('""', () => (count++ % 2 === 0 ? ' "' : '" '))} `;
  });
}

/** A citation in a footnote is checked as if it stood in brackets at the note's sign. */
function withNotesInline(markdown: string): string {
  const notes = new Map(Array.from(markdown.matchAll(NOTE), ([, label, text = ""]) => [label, text.trim()]));
  return markdown
    .replace(NOTE, "")
    .replace(/\[\^([^\s\][]+)\]/g, (sign, label: string) => (notes.has(label) ? ` (${notes.get(label)})` : sign));
}

function found(context: ToolContext, path: string): { path: string; real: string } | undefined {
  try {
    const file = resolveDocument(context, path);
    return file.stats.isFile() ? file : undefined;
  } catch {
    return undefined;
  }
}

/** A script reads nothing before it writes, so a file that the text names by its path counts as read. */
function filesNamedIn(text: string, context: ToolContext): string[] {
  const tried = new Map<string, string | undefined>();
  for (const { index, 0: ending } of text.matchAll(FILE_ENDING)) {
    const before = text.slice(Math.max(index - LONGEST_NAME, 0), index).replace(/^.*[\n|"“”*`]/s, "");
    // A name may hold spaces, so it can start at any word.
    for (const start of before.matchAll(/(?<=^|[\s([,;])\S/g)) {
      const name = before.slice(start.index) + ending;
      if (!tried.has(name)) tried.set(name, found(context, name)?.path);
      if (tried.get(name)) break;
    }
  }
  return [...tried.values()].filter((path) => path !== undefined);
}
