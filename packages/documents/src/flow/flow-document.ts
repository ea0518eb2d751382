import { formatNumber } from "../build/number-formats.ts";
import type { DocumentFormat } from "../model/document.ts";
import { safeName } from "../safe-name.ts";
import type { PrintedDocument } from "../text/printed.ts";
import { citeParagraphs } from "./citations.ts";
import { Flow } from "./flow.ts";
import type { Comment, Margin } from "./model.ts";
import { fullText, type Mark, type Note } from "./model.ts";
import { printDocument } from "./print.ts";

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

/** A body and all that hangs on it. Each `add` method returns the flow that the caller then fills. */
export class FlowDocument {
  readonly body = new Flow();
  readonly #notes = { footnote: [] as Margin[], endnote: [] as Margin[] };
  readonly #margins: Margin[] = [];
  readonly #comments = new Map<string, Comment>();
  #thread: Comment | undefined;

  /** Without a `number`, the note takes Word's usual one. */
  addNote(kind: Note["kind"], from: Flow, marks: readonly Mark[], number?: string): Flow {
    const shown = number || formatNumber(this.#notes[kind].length + 1, kind === "endnote" ? "lowerRoman" : "decimal");
    from.refer({ kind, id: shown, number: shown }, marks);
    const flow = new Flow();
    this.#notes[kind].push({ title: `${kind} ${shown}`, paragraphs: flow.paragraphs });
    return flow;
  }

  addMargin(title: string): Flow {
    const flow = new Flow();
    this.#margins.push({ title, paragraphs: flow.paragraphs });
    return flow;
  }

  /** For a format that does not say where its text boxes stand. */
  addLooseTextBox(): Flow {
    const flow = this.addTextBox(this.body, []);
    this.body.endParagraph();
    return flow;
  }

  addTextBox(from: Flow, marks: readonly Mark[]): Flow {
    const flow = new Flow();
    from.current.asides.push({ title: "text box", marks, paragraphs: flow.paragraphs });
    return flow;
  }

  /** The comment is returned too, for a format that tells its target only later. */
  addComment({ author, target, day = "", isResolved = false, isReply }: CommentHeading, from: Flow): [Flow, Comment] {
    const flow = new Flow();
    const id = String(this.#comments.size);
    const thread = isReply ? this.#thread : undefined;
    const anchor = { text: target, isDeleted: false };
    const { paragraphs } = flow;
    const comment: Comment = { author: safeName(author), day, anchor, isResolved, thread, replies: [], paragraphs };
    thread?.replies.push(comment);
    this.#thread = thread ?? comment;
    this.#comments.set(id, comment);
    from.current.commentIds.push(id);
    return [flow, comment];
  }

  print(format: DocumentFormat): PrintedDocument {
    const body = this.body.paragraphs;
    citeParagraphs(body);
    // Every section repeats its headers and footers.
    const distinct = new Map(this.#margins.map((one) => [one.title + one.paragraphs.map(fullText).join("\n"), one]));
    const ofKind = (kind: string): Margin[] => [...distinct.values()].filter(({ title }) => title.endsWith(kind));
    const margins = [...this.#notes.footnote, ...this.#notes.endnote, ...ofKind("header"), ...ofKind("footer")];
    for (const { title, paragraphs } of margins) for (const paragraph of paragraphs) paragraph.place = title;
    for (const { asides, place } of [body, ...margins.map(({ paragraphs }) => paragraphs)].flat()) {
      for (const inner of asides.flatMap((box) => box.paragraphs)) inner.place = `text box${place && ` at ${place}`}`;
    }
    return { ...printDocument({ body, margins, comments: this.#comments }), format };
  }
}
