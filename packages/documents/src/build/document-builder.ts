import type { CommentThread, Document, DocumentFormat, Margin, Mark, NoteReference } from "../model/document.ts";
import { paragraphsIn, wordsOf } from "../model/query.ts";
import { formatNumber } from "./number-formats.ts";
import { inheritMarks, Story } from "./story.ts";

export interface CommentHeading {
  author: string | undefined;
  /** The wording that it is about. */
  target: string;
  /** As YYYY-MM-DD. */
  day?: string | undefined;
  isResolved?: boolean;
  /** It answers the comment before it. */
  isReply?: boolean;
}

/** A body with its notes, headers, text boxes and comments. Each `add` method returns a story, which the caller fills and ends. */
export class DocumentBuilder {
  readonly body = new Story();
  readonly #notes = { footnote: [] as Margin[], endnote: [] as Margin[] };
  readonly #margins: Margin[] = [];
  readonly #threads: CommentThread[] = [];
  /** Each note and text box, with the marks on its anchor. */
  readonly #anchorMarks = new Map<Story, readonly Mark[] | undefined>();
  #commentCount = 0;

  /** Without a `number`, the note takes Word's usual one. */
  addNote(kind: NoteReference["kind"], from: Story, marks: readonly Mark[] | undefined, number?: string): Story {
    const shown = number || formatNumber(this.#notes[kind].length + 1, kind === "endnote" ? "lowerRoman" : "decimal");
    from.add({ text: "", note: { kind, number: shown }, marks });
    const story = new Story();
    this.#notes[kind].push({ title: `${kind} ${shown}`, blocks: story.blocks });
    this.#anchorMarks.set(story, marks);
    return story;
  }

  /** `title` ends in `header` or `footer`. */
  addMargin(title: string): Story {
    const story = new Story();
    this.#margins.push({ title, blocks: story.blocks });
    return story;
  }

  addTextBox(from: Story, marks: readonly Mark[] = []): Story {
    const story = new Story();
    from.anchor({ kind: "inset", what: "text box", blocks: story.blocks, ...(marks.length > 0 && { marks }) });
    this.#anchorMarks.set(story, marks);
    return story;
  }

  /** The thread is returned too, for a format that tells its target only later. */
  addComment({ author, target, day, isResolved, isReply }: CommentHeading, from: Story): [Story, CommentThread] {
    const story = new Story();
    const id = String(this.#commentCount++);
    let thread = isReply ? this.#threads.at(-1) : undefined;
    if (!thread) {
      thread = { id, comments: [], target: { text: target }, ...(isResolved && { resolved: true }) };
      this.#threads.push(thread);
      from.attachThread(id);
    }
    thread.comments.push({ id, author: author || "unknown author", ...(day && { day }), blocks: story.blocks });
    return [story, thread];
  }

  finish(format: DocumentFormat): Document {
    for (const [{ blocks }, marks] of this.#anchorMarks) inheritMarks(blocks, marks);
    // Every section repeats its headers and footers.
    const wording = ({ title, blocks }: Margin): string =>
      [title, ...paragraphsIn(blocks).map(({ runs }) => wordsOf(runs, "full"))].join("\n");
    const distinct = [...new Map(this.#margins.map((margin) => [wording(margin), margin])).values()];
    const ofKind = (kind: string): Margin[] => distinct.filter(({ title }) => title.endsWith(kind));
    const margins = [...this.#notes.footnote, ...this.#notes.endnote, ...ofKind("header"), ...ofKind("footer")];
    return { format, body: this.body.blocks, margins, threads: this.#threads };
  }
}
