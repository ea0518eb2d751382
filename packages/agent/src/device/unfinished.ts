// What the user began on this device and the server does not have yet. It is sealed in the vault, so that it outlives
// a lock, a restart and an outage.
import { serial, type Vault } from "@junior-sealed/client-vault";
import { z } from "zod";

/** One kind of sealed record, by id. Reads and writes happen in the order in which they were asked for. */
export class Records<T> {
  readonly #vault: Vault;
  readonly #kind: string;
  readonly #schema: z.ZodType<T>;
  readonly #inOrder = serial();

  constructor(vault: Vault, kind: string, schema: z.ZodType<T>) {
    this.#vault = vault;
    this.#kind = kind;
    this.#schema = schema;
  }

  get(id: string): Promise<T | undefined> {
    return this.#inOrder(async () => {
      const bytes = await this.#vault.store(this.#kind).get(id);
      return bytes && this.#parse(bytes);
    });
  }

  all(): Promise<T[]> {
    return this.#inOrder(async () =>
      (await this.#vault.store(this.#kind).entries()).map(({ bytes }) => this.#parse(bytes)),
    );
  }

  /** Undefined removes the record. */
  set(id: string, value: T | undefined): Promise<void> {
    return this.#inOrder(async () => {
      const store = this.#vault.store(this.#kind);
      await (value === undefined ? store.delete(id) : store.put(id, Buffer.from(JSON.stringify(value))));
    });
  }

  #parse(bytes: Uint8Array): T {
    return this.#schema.parse(JSON.parse(Buffer.from(bytes).toString()));
  }
}

/** `since` is how long history was when the user sent it. */
const outgoingSchema = z.object({ text: z.string(), since: z.int() });
export type OutgoingMessage = z.infer<typeof outgoingSchema>;

const repliesSchema = z.array(z.object({ path: z.string(), comment: z.string(), text: z.string() }));

const revocationSchema = z.object({ deviceId: z.string(), name: z.string(), keep: z.array(z.string()) });
export type OwedRevocation = z.infer<typeof revocationSchema>;

export interface Unfinished {
  /** What is in each Conversation's message box. */
  drafts: Records<string>;
  /** Each Conversation's replies to comments, typed in the reader and not yet saved in their files. */
  replies: Records<z.infer<typeof repliesSchema>>;
  /** Each Conversation's sent message, until it is in history. */
  outgoing: Records<OutgoingMessage>;
  /** By device, until its revocation has run to the end. */
  revocations: Records<OwedRevocation>;
}

export function unfinishedIn(vault: Vault): Unfinished {
  return {
    drafts: new Records(vault, "drafts", z.string()),
    replies: new Records(vault, "replies", repliesSchema),
    outgoing: new Records(vault, "outgoing", outgoingSchema),
    revocations: new Records(vault, "revocations", revocationSchema),
  };
}

/** Drops what was typed for a Conversation that is gone. */
export async function dropTyped(vault: Vault, conversationId: string): Promise<void> {
  const { drafts, replies, outgoing } = unfinishedIn(vault);
  for (const records of [drafts, replies, outgoing]) await records.set(conversationId, undefined);
}
