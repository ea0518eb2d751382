import type { TestContext } from "vitest";
import { rewriteBody } from "../../../write/test-support/drafts.ts";
import { pandoc } from "../../../write/test-support/judges.ts";

type Node = { t: string; c?: unknown };
type Attributes = [id: string, classes: string[], pairs: [string, string][]];

const EMPHASIS = /^(?:Strong|Emph|Underline|Strikeout|SmallCaps|Superscript|Subscript)$/;

/** One character as pandoc reads it. A paragraph's end is a newline. */
export interface Sign {
  sign: string;
  /** Such as `insertion Seller`. */
  changes: string[];
  emphasis: string[];
}

/** Every character of a DOCX with the tracked changes on it, by pandoc's reading. Notes follow the body. */
export function signsOf(context: TestContext, docx: Uint8Array, mode: "all" | "accept" = "all"): Sign[] {
  // In a heading, pandoc overlooks a tracked paragraph end.
  const unstyled = rewriteBody(docx, (xml) => xml.replace(/<w:pStyle [^>]*>/g, ""));
  const { blocks } = JSON.parse(pandoc(context, unstyled, `--track-changes=${mode}`, "--to=json"));
  const signs: Sign[] = [];
  const notes: unknown[] = [];
  const visit = (value: unknown, changes: string[], emphasis: string[]): void => {
    if (!value || typeof value !== "object") return;
    const { t, c } = value as Node;
    const write = (text: string, on = changes): void => {
      for (const sign of text) signs.push({ sign, changes: on, emphasis });
    };
    if (t === "Str") write(c as string);
    else if (t === "Space" || t === "LineBreak") write(" ");
    else if (t === "Note") notes.push(c);
    else if (t === "Image") return;
    else if (t === "Span") {
      const [[, [kind = ""], pairs], content] = c as [Attributes, unknown];
      const author = new Map(pairs).get("author");
      if (kind.startsWith("comment")) return;
      if (kind.startsWith("paragraph-")) write("\n", [`${kind.replace("paragraph-", "")} ${author}`]);
      else visit(content, author ? [...changes, `${kind} ${author}`] : changes, emphasis);
    } else {
      for (const child of Object.values(value)) visit(child, changes, EMPHASIS.test(t) ? [...emphasis, t] : emphasis);
      if (/^(?:Para|Plain|Header)$/.test(t) && signs.at(-1)?.sign !== "\n") write("\n");
    }
  };
  visit(blocks, [], []);
  for (const note of notes) visit(note, [], []);
  return signs;
}

/** Without `author`'s changes of this kind, and with their others made final. */
export function without(signs: Sign[], kind: "insertion" | "deletion", author: string): Sign[] {
  return signs
    .filter(({ changes }) => !changes.includes(`${kind} ${author}`))
    .map((sign) => ({ ...sign, changes: sign.changes.filter((change) => !change.endsWith(` ${author}`)) }));
}

/** Words with their emphasis and remaining changes. Pandoc moves spaces in and out of those, so spaces carry none. */
export function described(signs: Sign[]): string[] {
  let text = "";
  let current = "";
  for (const { sign, changes, emphasis } of signs) {
    const state = [...changes, ...emphasis.toSorted()].join();
    if (/\S/.test(sign) && state !== current) text += `{${state}}`;
    if (/\S/.test(sign)) current = state;
    text += sign;
  }
  return text
    .split("\n")
    .map((line) => line.replace(/\s+/g, " ").trim())
    .filter(Boolean);
}
