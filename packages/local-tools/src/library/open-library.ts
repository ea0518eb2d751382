// What the user's library holds. It is read afresh for each Turn, so that an edit counts at once.
import { JuniorError, LIBRARY, type SealedStore } from "@junior-sealed/protocol";
import { z } from "zod";
import { explain } from "../failure.ts";
import { type Entry, walk } from "../folder/list-entries.ts";
import { resolveExisting } from "../folder/resolve-path.ts";
import { DocumentReader } from "../reading/document-reader.ts";

export interface Skill {
  name: string;
  description: string;
  instructions: string;
  /** Absent for a skill that comes with the product. */
  path?: string;
}

export interface QuestionSet {
  name: string;
  path: string;
  questions: string[];
}

export interface Library {
  /** The standing instructions, or nothing. */
  instructions: string;
  skills: Skill[];
  questionSets: QuestionSet[];
  /** The paths of everything else, such as playbooks and templates. */
  documents: string[];
  /** A sentence for each of its files that cannot be used. */
  problems: string[];
}

/** Standing instructions go with every request. */
const LONGEST_INSTRUCTIONS = 12_000;

/** Notepad saves `instructions.md` as `instructions.md.txt` unless it is told not to. */
const INSTRUCTIONS = /^instructions(?:\.md|\.txt|\.docx|\.rtf|\.odt)+$/i;
const SKILL = /(?:^|\/)SKILL\.md$/i;
const QUESTION_SET = /^questions\/(.+)\.(?:md|txt|docx|rtf|odt)$/i;
const FRONT_MATTER = /^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)(.*)/s;
const LIST_MARKER = /^\s*(?:[-*•]|\d+[.)])\s+/;

const frontMatterSchema = z.object({
  name: z.string().trim().min(1).max(64),
  description: z.string().trim().min(1).max(1024),
});

/** Keeps nothing. */
export const NO_STORE: SealedStore = {
  get: async () => undefined,
  has: async () => false,
  put: async () => {},
  delete: async () => {},
};

async function skillOf(path: string, text: string): Promise<Skill> {
  const [, front = "", instructions = ""] = FRONT_MATTER.exec(text) ?? [];
  const { parse } = await import("yaml");
  try {
    // A warning would print the file's own lines to standard error.
    const fields = frontMatterSchema.parse(parse(front, { logLevel: "error" }));
    return { ...fields, instructions: instructions.trim(), path };
  } catch {
    throw new JuniorError(
      "file_damaged",
      `${path} must start with a name and a description in YAML, between two lines of ---. Put a description that has a colon in quotation marks.`,
    );
  }
}

function questionsIn(text: string): string[] {
  const lines = text.split("\n").filter((line) => !/^#+ /.test(line));
  return lines.map((line) => line.replace(LIST_MARKER, "").trim()).filter(Boolean);
}

/** Gives a function that reads the library at a real path. It remembers the text of unchanged files, in memory alone. */
export function openLibrary(): (root: string) => Promise<Library> {
  const reader = new DocumentReader(NO_STORE);

  async function textOf(entry: Entry): Promise<string> {
    if ("problem" in entry) throw entry.problem;
    return (await reader.read(entry)).text;
  }

  async function take(entry: Entry, library: Library): Promise<void> {
    const { path } = entry;
    const name = path.slice(LIBRARY.length + 1);
    const set = QUESTION_SET.exec(name)?.[1];
    if (INSTRUCTIONS.test(name)) {
      const instructions = `${library.instructions}\n\n${await textOf(entry)}`.trim();
      if (instructions.length > LONGEST_INSTRUCTIONS) {
        const message = `${path} is longer than ${LONGEST_INSTRUCTIONS} characters, so it is not followed. Move the detail into a playbook or a skill.`;
        throw new JuniorError("file_too_large", message);
      }
      library.instructions = instructions;
    } else if (SKILL.test(name)) library.skills.push(await skillOf(path, await textOf(entry)));
    else if (set) library.questionSets.push({ name: set, path, questions: questionsIn(await textOf(entry)) });
    else if (!/(?:^|\/)\.|^vocabulary\.json$/.test(name)) library.documents.push(path);
  }

  return async (root) => {
    const library: Library = { instructions: "", skills: [], questionSets: [], documents: [], problems: [] };
    for (const entry of await walk(root, resolveExisting({ root, library: root }, LIBRARY))) {
      await take(entry, library).catch((error) => {
        const { code, message } = explain(error, entry.path);
        if (code !== "file_empty") library.problems.push(message);
      });
    }
    return library;
  };
}
