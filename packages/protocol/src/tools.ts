import { z } from "zod";

/** Released devices refuse any other code in a sealed result, so this list never grows. */
export const TOOL_ERROR_CODES = [
  "password_protected",
  "file_damaged",
  "file_empty",
  "file_too_large",
  "file_not_downloaded",
  "file_bomb",
  "unsupported_format",
  "edit_not_found",
  "edit_ambiguous",
  "edit_refused",
  "folder_not_found",
  "folder_refused",
  "file_not_found",
  "outside_folder",
  "unknown_tool",
  "invalid_arguments",
  "read_only",
  "file_changed",
  "file_open",
  "nothing_to_undo",
  "sandbox_unavailable",
  "tool_timeout",
  "tool_failed",
] as const;
export type ToolErrorCode = (typeof TOOL_ERROR_CODES)[number];

/** The only names that a stub may hold. Released devices and servers refuse any other, so this list never grows. */
export const STUB_TOOL_NAMES = [
  "readFile",
  "listDir",
  "findFiles",
  "grep",
  "writeFile",
  "editFile",
  "compareFiles",
  "bash",
] as const;
export type StubToolName = (typeof STUB_TOOL_NAMES)[number];

export const TOOL_NAMES = [
  ...STUB_TOOL_NAMES,
  "searchPassages",
  "reviewTable",
  "listChanges",
  "answerChanges",
  "checkDocument",
  "prepareToSend",
  "redactFile",
] as const;
export type ToolName = (typeof TOOL_NAMES)[number];

/** Starts the path of everything in the user's library, as in `library:/Playbook.docx`. */
export const LIBRARY = "library:";

export const isLibraryPath = (path: string): boolean => path === LIBRARY || path.startsWith(`${LIBRARY}/`);

export const modeSchema = z.enum(["read-only", "read-write"]);
export type Mode = z.infer<typeof modeSchema>;

/** What a tool call gave. It is content, and is only ever stored sealed. */
export const toolOutputSchema = z.object({
  status: z.enum(["ok", "error"]),
  text: z.string(),
  truncated: z.boolean(),
  code: z.enum(TOOL_ERROR_CODES).optional(),
  /** The documents whose text this result shows. Quotations are checked against them. */
  documents: z.array(z.string()).optional(),
  /** The same result as data, for people and scripts. `detailsOf` gives it its type. The first release stored none. */
  details: z.unknown().optional(),
});
export type ToolOutput = z.infer<typeof toolOutputSchema>;

export const diffPieceSchema = z.object({ kind: z.enum(["same", "deleted", "inserted"]), text: z.string() });
export type DiffPiece = z.infer<typeof diffPieceSchema>;

/** Exactly what a write or a command will do: what an approval shows, and what the tool is then held to. */
export const proposalSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("write"),
    path: z.string(),
    /** One plain sentence, such as `Make 2 tracked changes in NDA.docx as Ann`. */
    summary: z.string(),
    changes: z.array(z.object({ place: z.string(), pieces: z.array(diffPieceSchema), comment: z.string().optional() })),
    /** What the user should know before she approves, such as a reference that the change would break. */
    warnings: z.array(z.string()).optional(),
    /** Identifies the state of every file that the proposal was made from. */
    basis: z.string(),
  }),
  z.object({
    kind: z.literal("command"),
    command: z.string(),
    cwd: z.string(),
    timeoutMs: z.int(),
    mayWrite: z.boolean(),
    /** False when the folder is too large to snapshot. */
    undoable: z.boolean(),
  }),
]);
export type Proposal = z.infer<typeof proposalSchema>;

/** Named blobs that the vault keeps sealed on disk, names included. The tools' cache and undo copies live in one each. */
export interface SealedStore {
  /** Undefined when there is no such blob. Rejects when it is there but does not open. */
  get(name: string): Promise<Uint8Array | undefined>;
  has(name: string): Promise<boolean>;
  /** Atomic. A durable store has synced the blob when this resolves; a bounded one may drop it at any time. */
  put(name: string, bytes: Uint8Array): Promise<void>;
  delete(name: string): Promise<void>;
}
