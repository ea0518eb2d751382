// Asks the model about one contract, in a context that holds nothing else.
import type { PrintedDocument } from "@junior-sealed/documents";
import { markedSlice, wholeCharacter } from "@junior-sealed/documents/text";
import type { Model } from "@junior-sealed/model";
import { hasCode, JuniorError, type ModelReply, type ToolDefinition } from "@junior-sealed/protocol";
import { estimateTokens, textOf } from "@junior-sealed/replay";
import { z } from "zod";
import { rowPrompt } from "../turn/prompts.ts";

/** The share of the model's window that a request may fill. The rest is for its reasoning and its answers. */
const REQUEST_SHARE = 0.7;
const SMALLEST_PART_TOKENS = 300;
/** Each part repeats this much of the one before, so that a clause where two parts meet is whole in one of them. */
const OVERLAP_SHARE = 0.05;
const LONGEST_ANSWER = 10_000;

const answersSchema = z.object({
  answers: z.array(
    z.object({
      question: z.int().describe("Its number."),
      quotation: z.string().describe("The words that prove the answer, copied exactly. Empty when there are none."),
      answer: z.string(),
    }),
  ),
});

const RECORD_ANSWERS: ToolDefinition = {
  name: "recordAnswers",
  description: "Records one answer for each question.",
  inputSchema: (({ $schema: _, ...schema }) => schema)(z.toJSONSchema(answersSchema, { io: "input" })),
};

/** Models also send a number for a string and the reverse, and leave an empty quotation out. */
const sentSchema = z.object({
  answers: z.array(
    z.object({
      question: z.coerce.number(),
      quotation: z.string().max(LONGEST_ANSWER).nullish(),
      answer: z.union([z.string().trim().min(1).max(LONGEST_ANSWER), z.number().transform(String)]),
    }),
  ),
});

export interface Answer {
  answer: string;
  quotation: string;
}

export interface RowTask {
  model: Model;
  path: string;
  questions: string[];
  /** The library's standing instructions. */
  instructions: string;
  signal: AbortSignal;
}

/** What each request costs before the contract's text. */
export function overheadOf({ questions, instructions }: Pick<RowTask, "questions" | "instructions">): number {
  return estimateTokens(rowPrompt(questions, instructions) + JSON.stringify(RECORD_ANSWERS));
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(/\{.*\}/s.exec(text)?.[0] ?? "");
  } catch {
    return undefined;
  }
}

/** Undefined unless each question has exactly one answer. A small model may write the call's JSON as its reply. */
function answersIn({ parts }: ModelReply, count: number): Answer[] | undefined {
  const calls = parts.flatMap((part) => (part.type === "tool-call" ? [part.input] : []));
  const sent = (calls.length > 0 ? calls : [jsonIn(textOf(parts))])
    .flatMap((input) => sentSchema.safeParse(input).data?.answers ?? [])
    .sort((a, b) => a.question - b.question);
  if (sent.length !== count || sent.some(({ question }, index) => question !== index + 1)) return undefined;
  return sent.map(({ answer, quotation }) => ({ answer, quotation: quotation?.trim() ?? "" }));
}

async function askOnce(task: RowTask, material: string): Promise<Answer[]> {
  const { model, questions, instructions, signal } = task;
  const room = model.info.contextWindow - overheadOf(task) - estimateTokens(material);
  const maxOutputTokens = Math.max(1024, Math.min(8000 + 400 * questions.length, room));
  for (const reminder of ["", "\n\nYou must call recordAnswers, with exactly one answer for each question."]) {
    const system = rowPrompt(questions, instructions) + reminder;
    const reply = await model.reply(
      { system, messages: [{ role: "user", text: material }], tools: [RECORD_ANSWERS], maxOutputTokens },
      { signal },
    );
    if (reply.error) throw JuniorError.from(reply.error);
    if (reply.finish === "cancelled") throw new JuniorError("cancelled", "Stopped.");
    if (reply.finish === "refused") throw new JuniorError("model_rejected", "The model declined to answer.");
    if (reply.finish === "length")
      throw new JuniorError("model_interrupted", "The answers reached the model's length limit. Ask fewer questions.");
    const answers = answersIn(reply, questions.length);
    if (answers) return answers;
  }
  throw new JuniorError("model_rejected", "The model did not give one answer for each question.");
}

/** The text in parts of about `tokens` at most, each ending with a line where it can. */
function partsOf(document: PrintedDocument, tokens: number): string[] {
  const { text } = document;
  const parts: string[] = [];
  for (let start = 0; ; ) {
    let length = tokens * 3;
    while (estimateTokens(text.slice(start, start + length)) > tokens) length = Math.floor(length * 0.9);
    if (start + length >= text.length) return [...parts, markedSlice(document, { start, end: text.length })];
    const lineEnd = text.lastIndexOf("\n", start + length);
    const end = lineEnd > start + length / 2 ? lineEnd : wholeCharacter(text, start + length);
    parts.push(markedSlice(document, { start, end }));
    const overlap = text.slice(end - Math.floor(length * OVERLAP_SHARE), end);
    // It starts at a word, so that no half of a figure is read as the figure.
    start = end - (/\s.*/s.exec(overlap)?.[0].length ?? 0);
  }
}

/** Joins what was found in each part, as many parts at a time as fit, until one answer is left for each question. */
async function combine(task: RowTask, found: Answer[][], tokens: number): Promise<Answer[]> {
  const materialOf = (group: Answer[][]): string => {
    const notes = group.map((answers) =>
      JSON.stringify(answers.map((one, index) => ({ question: index + 1, ...one }))),
    );
    const lead = `File: ${JSON.stringify(task.path)}\nIt was read in parts. Each line below holds the answers from one stretch, in order. Give the answers for the whole: a part that is silent does not outweigh one that speaks, and an amendment or exception in one part qualifies another.`;
    return `${lead}\n\n${notes.join("\n")}`;
  };
  let [joined = [], ...rest] = found;
  while (rest.length > 0) {
    let count = 1;
    while (count < rest.length && estimateTokens(materialOf([joined, ...rest.slice(0, count + 1)])) <= tokens) count++;
    joined = await askOnce(task, materialOf([joined, ...rest.splice(0, count)]));
  }
  return joined;
}

/** One answer for each question. Every word of the contract is read, however long it is. Rejects with why there is none. */
export async function askRow(task: RowTask, document: PrintedDocument): Promise<Answer[]> {
  const file = `File: ${JSON.stringify(task.path)}`;
  let tokens = Math.floor(task.model.info.contextWindow * REQUEST_SHARE) - overheadOf(task);
  // The window may be smaller than was said, or the text denser.
  while (tokens >= SMALLEST_PART_TOKENS) {
    const parts = partsOf(document, tokens);
    try {
      const found: Answer[][] = [];
      for (const [index, part] of parts.entries()) {
        const which =
          parts.length > 1
            ? `, part ${index + 1} of ${parts.length}. Answer from this part alone, and note any definition or exception that bears on a question.`
            : "";
        found.push(await askOnce(task, `${file}${which}\n\n${part}`));
      }
      return await combine(task, found, tokens);
    } catch (error) {
      if (!hasCode(error, "model_context_overflow")) throw error;
      tokens = Math.floor(Math.min(tokens, estimateTokens(document.text)) / 2);
    }
  }
  throw new JuniorError(
    "model_context_overflow",
    "The model's context window is too small for these questions. Ask fewer at a time.",
  );
}
