// The words that every front end uses for the same things.
import type { Rule, TranscriptItem } from "@junior-sealed/replay";

export { describeQuotation, isSoundQuotation } from "@junior-sealed/protocol";

/** A tool call in one short line. The input is the model's, so it may have any shape. */
export function describeCall({ toolName, input }: { toolName: string; input: unknown }): string {
  const field = (name: string): string => {
    const value = (input as Record<string, unknown> | null)?.[name];
    return typeof value === "string" ? value.replace(/\s+/g, " ").replace(/^(.{100}).+/u, "$1…") : "";
  };
  const place = field("path") && field("path") !== "." ? field("path") : "the folder";
  const lines: Record<string, string> = {
    readFile: `Read ${field("path")}`,
    listDir: `List ${place}`,
    findFiles: `Find files named ${field("pattern")}`,
    grep: `Search ${place} for “${field("pattern")}”`,
    searchPassages: `Search ${place} for clauses on “${field("query")}”`,
    reviewTable: "Build a review table",
    writeFile: `Write ${field("path")}`,
    editFile: `Edit ${field("path")}`,
    compareFiles: `${field("output") ? `Save ${field("output")}, comparing` : "Compare"} ${field("original")} with ${field("revised")}`,
    listChanges: `List the changes and comments in ${field("path")}`,
    answerChanges: `Answer the changes and comments in ${field("path")}`,
    checkDocument: `Check ${field("path")}`,
    prepareToSend: `Prepare ${field("path")} to send`,
    redactFile: `Redact ${field("path")}`,
    bash: `Run ${field("command")}`,
  };
  return (Object.hasOwn(lines, toolName) && lines[toolName]) || "Call a tool that does not exist";
}

/** What an "always" answer allows. */
export function describeRule({ tool, prefix }: Rule): string {
  if (prefix !== undefined) return `commands that start with “${prefix}”`;
  return (
    { editFile: "edits to files", compareFiles: "saving redlines", answerChanges: "answering changes and comments" }[
      tool
    ] ?? "writing files"
  );
}

/** How a call ended, or that it has not. Empty for one that simply worked. */
export function describeOutcome({ result, approval }: Extract<TranscriptItem, { kind: "tool" }>): string {
  if (!result) return approval && !approval.decision ? "Not answered" : "";
  if (result.status === "ok") return approval ? "Approved" : "";
  if (result.status === "error") return "Did not work";
  if (result.status === "outcome_unknown") return "Interrupted: check the folder";
  // The safety review and the clock also end a call as denied, and the user denied neither.
  return approval?.decision === "denied" ? "Denied" : approval?.decision === "expired" ? "Expired" : "Not allowed";
}

const TITLE_CHARACTERS = 72;

export const UNTITLED = "New Conversation";

/** The start of a message, cut at a word. No model is asked, so a title costs nothing and goes nowhere. */
export function titleFrom(text: string): string {
  const line = text
    .slice(0, 1000)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  const characters = [...line];
  if (characters.length <= TITLE_CHARACTERS) return line;
  return `${characters.slice(0, TITLE_CHARACTERS).join("").replace(/ \S*$/, "")}…`;
}
