import { statSync } from "node:fs";
import { JuniorError, type SealedStore } from "@junior-sealed/protocol";
import { z } from "zod";
import { entrySchema, hashOf } from "./entry.ts";

/** One path that a change touched. An absent side means that nothing was there. */
const stepSchema = z.object({
  path: z.string(),
  before: entrySchema.optional(),
  after: entrySchema.optional(),
  /** It may be the user's own save during a command: the file was open in an editor, or is new and unaccounted for. */
  shared: z.boolean().optional(),
});
export type Step = z.infer<typeof stepSchema>;

const recordSchema = z.object({
  /**
   * `writing`: a write that may not have happened yet. `running`: a command that has not been seen to end, whose steps
   * are the whole folder before it. `unprotected`: a command that ran without a snapshot.
   */
  state: z.enum(["done", "writing", "running", "unprotected"]),
  /** A folder comes before what it holds. */
  steps: z.array(stepSchema),
  /** Where it was made. A Conversation can be given another folder, and one matter's files must not land in another's. */
  folder: z.object({ root: z.string(), identity: z.string() }),
});
export type ChangeRecord = z.infer<typeof recordSchema>;

/** The changes that can be undone, or the undos that can be redone. */
export type Stack = "change" | "undone";

/** Survives a rename. The number alone would not do: a new folder can be given that of a deleted one. */
function identityOf(root: string): string {
  const { ino, birthtimeNs } = statSync(root, { bigint: true });
  return `${ino}:${birthtimeNs}`;
}

function lost(): JuniorError {
  return new JuniorError(
    "tool_failed",
    "The sealed copy for undo is missing or damaged, so nothing was changed. Take the earlier version from a backup.",
  );
}

/**
 * A Conversation's changes as a stack, with the contents that they replaced. Each move of the stack is one atomic
 * operation of the store, so there is no moment at which a crash leaves it half-moved.
 */
export class Journal {
  readonly #store: SealedStore;
  readonly #root: string;
  readonly #stack: Stack;

  constructor(store: SealedStore, root: string, stack: Stack = "change") {
    this.#stack = stack;
    this.#store = store;
    this.#root = root;
  }

  /** Whether the change was made in the folder that is granted now, under this name or an earlier one. */
  isHere({ folder }: ChangeRecord): boolean {
    return folder.root === this.#root || folder.identity === identityOf(this.#root);
  }

  /** How many records there are, which is also the position of the next. */
  async depth(): Promise<number> {
    let depth = 0;
    while (await this.#store.has(`${this.#stack}/${depth}`)) depth++;
    return depth;
  }

  async read(position: number): Promise<ChangeRecord> {
    const bytes = await this.#store.get(`${this.#stack}/${position}`).catch(() => undefined);
    const record = bytes && recordSchema.safeParse(JSON.parse(new TextDecoder().decode(bytes))).data;
    if (!record) throw lost();
    return record;
  }

  async write(position: number, change: Omit<ChangeRecord, "folder">): Promise<void> {
    const record = { ...change, folder: { root: this.#root, identity: identityOf(this.#root) } };
    await this.#store.put(`${this.#stack}/${position}`, Buffer.from(JSON.stringify(record)));
  }

  remove(position: number): Promise<void> {
    return this.#store.delete(`${this.#stack}/${position}`);
  }

  holds(hash: string): Promise<boolean> {
    return this.#store.has(`content/${hash}`);
  }

  /** Keeps a sealed copy, once however often it is asked to, and gives the hash that names it. */
  async keep(bytes: Uint8Array): Promise<string> {
    const hash = hashOf(bytes);
    if (!(await this.holds(hash))) await this.#store.put(`content/${hash}`, bytes);
    return hash;
  }

  async content(hash: string): Promise<Uint8Array> {
    const bytes = await this.#store.get(`content/${hash}`).catch(() => undefined);
    if (!bytes || hashOf(bytes) !== hash) throw lost();
    return bytes;
  }
}
