import type { Box, PrintedDocument, RenderedPage, ShownDocument } from "@junior-sealed/documents";
import type { Range } from "@junior-sealed/documents/text";
import type { Mode, Proposal, Quotation, SealedStore, ToolDefinition, ToolOutput } from "@junior-sealed/protocol";
import type { Sandbox } from "./sandbox/backend.ts";

export interface ToolboxOptions {
  /** The granted folder, as `checkFolder` returned it. */
  root: string;
  mode: Mode;
  /** The user's own folder of playbooks, templates and vocabulary, as `checkFolder` returned it. It is only read. */
  library?: string;
  /** The name on tracked changes. */
  author: string;
  /** Extracted text. Bounded, and shared by every Conversation on this folder. */
  cache: SealedStore;
  /** Copies for `undo`. Durable, and this Conversation's alone. */
  undo: SealedStore;
  /** Asked only when a command is wanted, since the self-test takes time. Absent when policy forbids `bash`. */
  sandbox?: () => Promise<Sandbox>;
  /** The programs that commands can run, where that is known. */
  programs?: string[];
}

export interface CallOptions {
  signal?: AbortSignal;
  /** A short line for the screen, such as `Reading Lease.pdf: OCR of page 2 of 9`. */
  onProgress?: (message: string) => void;
  /** The documents that the Conversation has read. Quotations in what a tool writes are checked against them. */
  documents?: string[];
  /** For `reviewTable`: the finished table, as the file to save. */
  tableFile?: Uint8Array;
}

/** A call of `reviewTable`, checked, with every file that it covers. */
export interface TableRequest {
  questions: string[];
  output?: string;
  files: {
    path: string;
    /** A hash of its text, and that text's size. Absent when it cannot be read. */
    text?: { hash: string; bytes: number };
    error?: string;
    partlyRead?: string;
  }[];
}

export interface FolderEntry {
  path: string;
  kind: "file" | "folder";
  size: number;
}

/** A stretch of a document's printed text. In a PDF or a scan, `pages` are the first and the last that it is on. */
export interface Passage extends Range {
  pages?: [first: number, last: number];
}

export interface OutlineEntry {
  title: string;
  level: number;
  passage: Passage;
}

/** The file on the disk that a path names or, when `isInner`, lies in. `stamp` changes whenever the file does. */
export interface FileOnDisk {
  real: string;
  isInner: boolean;
  stamp: string;
}

/** The tools of one Conversation on its granted folder. */
export interface Toolbox extends FolderReader {
  /** What to offer the model in this mode. */
  readonly definitions: ToolDefinition[];
  /** Whether this call writes or runs a command, and so needs `propose` and an approval before `run`. */
  needsApproval(name: string, input: unknown): boolean;
  /** Works out what such a call would do, changing nothing. A call that cannot work gives its error instead. */
  propose(
    name: string,
    input: unknown,
    options?: CallOptions,
  ): Promise<{ proposal: Proposal } | { output: ToolOutput }>;
  /**
   * Runs a call. Any failure, an unknown tool and bad arguments included, is an `error` output.
   * A call that needs approval is refused unless `approved` is still exactly what it would do.
   */
  run(name: string, input: unknown, options?: CallOptions & { approved?: Proposal }): Promise<ToolOutput>;
  /** Reads the files of a `reviewTable` call. Asking the model about them is the agent's work. */
  tableRequest(input: unknown, options?: CallOptions): Promise<TableRequest>;
  /** Reverts the last change, unless the user has since changed one of its files. */
  undo(choice?: UndoChoice): Promise<Undone>;
  /** What `undo` would do. */
  planUndo(choice?: Pick<UndoChoice, "redo">): Promise<UndoPlan>;
  /** Checks each passage that `reply` quotes against the documents at `paths`. */
  checkQuotations(reply: string, paths: string[], options?: CallOptions): Promise<Quotation[]>;
  /** Drops the text held in memory. */
  close(): void;
}

export interface UndoPlan {
  id: string;
  files: {
    path: string;
    /** `leave` is a new file that may be the user's own. It is removed only if `only` names it. */
    effect: "restore" | "bring-back" | "remove" | "copy-beside" | "leave";
    /** It holds later work, so an undo that includes it is refused. */
    changedSince?: boolean;
    /** It is too large to copy or cannot be read, so a redo cannot put it back. */
    noCopy?: boolean;
  }[];
  folders: string[];
  /** The change is a command that ran without a snapshot. */
  unprotected: boolean;
}

export interface UndoChoice {
  /** Reverts the last undo, in place of the last change. */
  redo?: boolean;
  /** Refuses unless this is still the plan. */
  planId?: string;
  /** The files of the plan to revert. Default: all but those marked `leave`. */
  only?: string[];
}

export interface Undone {
  paths: string[];
  /** The files of the change that were left as they are. */
  left?: string[];
}

/** For the desktop's reader and file list. These reject with a JuniorError. */
export interface FolderReader {
  readDocument(path: string, options?: CallOptions): Promise<PrintedDocument>;
  showDocument(path: string, options?: CallOptions): Promise<ShownDocument>;
  /** Every place that has these words, in any case. */
  findInDocument(path: string, words: string, options?: CallOptions): Promise<Passage[]>;
  /** Where a checked quotation stands in the file as it is now, if it still does. */
  findQuotation(path: string, quotation: Quotation, options?: CallOptions): Promise<Passage | undefined>;
  /** Adds its pages to a search hit. */
  placePassage(path: string, range: Range, options?: CallOptions): Promise<Passage>;
  /** One page of a PDF or a scan as a picture. No other page is read. */
  drawPage(path: string, page: number, scale: number): Promise<Omit<RenderedPage, "words">>;
  /** Where a passage stands on one page. Empty when it cannot be seen there. */
  markPage(path: string, page: number, passage: Range, options?: CallOptions): Promise<Box[]>;
  /** The main clauses of a PDF or a scan. */
  outlinePages(path: string, options?: CallOptions): Promise<OutlineEntry[]>;
  fileOnDisk(path: string): Promise<FileOnDisk>;
  /** Changes whenever a file in the folder is added, removed, renamed or saved. */
  folderStamp(options?: CallOptions): Promise<string>;
  listFolder(path: string): Promise<FolderEntry[]>;
}
