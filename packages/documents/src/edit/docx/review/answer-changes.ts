import { newFindings } from "../../../check/check-document.ts";
import { asUtf8 } from "../../../containers/write-xml.ts";
import type { XmlElement } from "../../../containers/xml.ts";
import { DocumentError, refusal } from "../../../errors.ts";
import { allParagraphs, loadDocx, type WordDocument } from "../../../formats/docx/load-docx.ts";
import { citeDocx } from "../../../formats/docx/read-docx.ts";
import type { WordPackage } from "../../../formats/docx/word-package.ts";
import type { Change, Piece } from "../../../text/word-diff.ts";
import { syncControls } from "../controls.ts";
import { checkProtection, checkWritable, type EditOptions, openDocx, withErrorPrefix } from "../open-docx.ts";
import { PackagePatch, withParts } from "../package-patch.ts";
import { Revisions } from "../revisions.ts";
import { type Answer, applyAnswers, removes } from "./apply-answers.ts";
import { type FoundChange, trackedParts } from "./find-changes.ts";
import { type Review, reviewOf, type Thread, type TrackedChange } from "./list-changes.ts";
import { changeThreads, removeComments, type ThreadChanges } from "./threads.ts";

/** In any of the lists of ids, `all` stands for every one that no other list names. */
export interface Answers {
  accept?: string[];
  reject?: string[];
  replies?: { id: string; text: string }[];
  resolve?: string[];
  deleteComments?: string[];
}

export interface AnsweredDocx {
  bytes: Uint8Array;
  /** What each answer does to the wording, for an approval. */
  changes: (Change & { comment?: string })[];
  /** What the answers have left wrong elsewhere in the contract, each as a sentence. */
  warnings: string[];
  counts: Record<"accepted" | "rejected" | "replied" | "resolved" | "deleted" | "left", number>;
}

export function listChanges(bytes: Uint8Array, name: string): { changes: TrackedChange[]; comments: Thread[] } {
  const { changes, comments } = reviewOf(openDocx(bytes, name));
  return { changes: changes.map(({ found: _, ...change }) => change), comments };
}

/** Accepts and rejects tracked changes, and answers comments. All of it is done or none is. */
export function answerChanges(bytes: Uint8Array, answers: Answers, { name, author, date }: EditOptions): AnsweredDocx {
  const word = openDocx(bytes, name);
  const review = reviewOf(word);
  return withErrorPrefix(`${name} was not changed.`, () => {
    const chosen = chooseChanges(review, answers);
    const threads = chooseThreads(review.comments, answers);
    const shown = [...[...chosen].map(([change, answer]) => showAnswer(change, answer)), ...threads.shown];
    if (shown.length === 0) throw refusal("There is nothing to answer. Give ids from listChanges.");
    checkProtection(word, chosen.size > 0 ? "answers" : "comments");

    let warnings: string[] = [];
    let result = { bytes, wordPackage: word.wordPackage };
    if (threads.shown.length > 0) {
      const patch = new PackagePatch(word.wordPackage);
      changeThreads(word.wordPackage, patch, threads, new Revisions(trackedParts(word.wordPackage), author, date));
      const { bytes: commented, reopened } = patch.finish();
      result = { bytes: commented, wordPackage: reopened };
    }
    if (chosen.size > 0) {
      // Comments have moved the XML, but not the changes or their order.
      const now = result.wordPackage === word.wordPackage ? word : loadDocx(result.wordPackage);
      const current = now === word ? review.changes : reviewOf(now).changes;
      const byId = new Map([...chosen].map(([{ id }, answer]) => [id, answer]));
      const found = new Map(
        current.flatMap(({ id, found }) => (byId.has(id) ? [[found, byId.get(id) as Answer] as const] : [])),
      );
      if (found.size !== chosen.size)
        throw refusal("A chosen change lies in a comment that is being deleted. Answer them one after the other.");
      const after = withAnswersApplied(now, found);
      result.bytes = after.bytes;
      // Accepting changes nothing in the live wording, and so cannot break it.
      if ([...chosen.values()].includes("reject")) warnings = newFindings(review.document, citeDocx(after.word));
    }
    const count = (wanted: Answer): number => [...chosen.values()].filter((answer) => answer === wanted).length;
    const counts = {
      accepted: count("accept"),
      rejected: count("reject"),
      replied: threads.replies.length,
      resolved: threads.resolve.length,
      deleted: threads.remove.length,
      left: review.changes.length - chosen.size,
    };
    return { bytes: result.bytes, changes: shown, warnings, counts };
  });
}

function unknownIds(ids: string[], what: string): DocumentError {
  const listed = ids.slice(0, 5).map((id) => JSON.stringify(id.slice(0, 20)));
  return new DocumentError(
    "edit_not_found",
    `It has no ${what} with the id ${listed.join(", ")}. Call listChanges again, since ids change with the file.`,
  );
}

function chooseChanges(
  { changes }: Review,
  { accept = [], reject = [] }: Answers,
): Map<Review["changes"][number], Answer> {
  const [accepted, rejected] = [new Set(accept), new Set(reject)];
  if (accept.some((id) => rejected.has(id))) throw refusal("The same change is to be both accepted and rejected.");
  const known = new Set(["all", ...changes.map(({ id }) => id)]);
  const unknown = [...accept, ...reject].filter((id) => !known.has(id));
  if (unknown.length > 0) throw unknownIds(unknown, "change");
  const answerTo = (id: string): Answer | undefined =>
    accepted.has(id) ? "accept" : rejected.has(id) ? "reject" : undefined;
  return new Map(
    changes.flatMap((change) => {
      const answer = answerTo(change.id) ?? answerTo("all");
      return answer ? [[change, answer] as const] : [];
    }),
  );
}

function chooseThreads(
  comments: Thread[],
  { replies = [], resolve = [], deleteComments = [] }: Answers,
): ThreadChanges & { shown: AnsweredDocx["changes"] } {
  const threadOf = (id: string): Thread => {
    const thread = comments.find((one) => [one, ...one.replies].some((remark) => remark.id === id));
    if (!thread) throw unknownIds([id], "comment");
    return thread;
  };
  const expand = (ids: string[]): string[] => [
    ...new Set(ids.flatMap((id) => (id === "all" ? comments.map((one) => one.id) : id))),
  ];
  // Deleting the comment that opens a thread deletes the thread.
  const remove = [
    ...new Set(
      expand(deleteComments).flatMap((id) =>
        threadOf(id).id === id ? [id, ...threadOf(id).replies.map((reply) => reply.id)] : id,
      ),
    ),
  ];
  const resolved = [...new Set(expand(resolve).map((id) => threadOf(id).id))];
  const answered = replies.map(({ id, text }) => ({ id: threadOf(id).id, text: text.trim() }));
  for (const { text } of answered) checkWritable(text);
  if (answered.some(({ text }) => !text)) throw refusal("A reply is empty.");
  if ([...resolved, ...answered.map(({ id }) => id)].some((id) => remove.includes(id))) {
    throw refusal("The same comment is to be both answered and deleted.");
  }
  const show = (id: string, action: string, kind: Piece["kind"] = "same"): Change => {
    const { place, replies: later, ...first } = threadOf(id);
    const { author, text } = [first, ...later].find((remark) => remark.id === id) ?? first;
    return { place: `${place && `${place}: `}${action} the comment by ${author}`, pieces: [{ kind, text }] };
  };
  const shown = [
    ...answered.map(({ id, text }) => ({ ...show(id, "reply to"), comment: text })),
    ...resolved.map((id) => show(id, "resolve")),
    ...remove.map((id) => show(id, "delete", "deleted")),
  ];
  return { replies: answered, resolve: resolved, remove, shown };
}

/** The pieces show what the answer does, so for a rejection they are the change turned round. */
function showAnswer({ place, kind, author, pieces }: TrackedChange, answer: Answer): Change {
  const turned = { same: "same", deleted: "inserted", inserted: "deleted" } as const;
  const kindOf = (own: Piece["kind"]): Piece["kind"] =>
    kind === "formatting" ? "same" : answer === "accept" ? own : turned[own];
  return {
    place: `${place && `${place}: `}${answer} the ${kind.replace("_", " ")} by ${author || "an unknown author"}`,
    pieces: pieces.map((piece) => ({ kind: kindOf(piece.kind), text: piece.text })),
  };
}

/** The file with these changes answered. It is read again, and refused unless its words are the expected ones. */
export function withAnswersApplied(
  word: WordDocument,
  chosen: Map<Pick<FoundChange, "elements" | "part">, Answer>,
): { bytes: Uint8Array; word: WordDocument } {
  const byPart = new Map<string, Map<XmlElement, Answer>>();
  for (const [{ elements, part }, answer] of chosen) {
    const answers = byPart.get(part.path) ?? new Map<XmlElement, Answer>();
    for (const element of elements) answers.set(element, answer);
    byPart.set(part.path, answers);
  }
  const changed = new Map(
    [...byPart].map(([path, answers]) => [path, asUtf8(applyAnswers(word.wordPackage.part(path).root, answers))]),
  );
  const { bytes, reopened } = withParts(word.wordPackage, changed);
  const after = loadDocx(reopened);
  if (bodyWords(word, byPart.get(word.wordPackage.main.path)) !== bodyWords(after)) {
    throw refusal(
      "The result failed its check: it would not have had the expected words. Answer these changes in Word.",
    );
  }
  const patch = new PackagePatch(after.wordPackage);
  removeOrphans(word.wordPackage, after.wordPackage, patch);
  syncControls(allParagraphs(after), patch);
  return { bytes: patch.isEmpty ? bytes : patch.finish().bytes, word: after };
}

/** Every character of the body that `answers` leave. What Word computes, such as a field's number, is left out. */
function bodyWords({ body }: WordDocument, answers = new Map<XmlElement, Answer>()): string {
  let words = "";
  for (const { inlines } of body.paragraphs) {
    for (const { text, node, marks, inEquation } of inlines) {
      const isGone = marks.some(({ element }) => element && removes(element, answers.get(element)));
      if (!isGone && !inEquation && (node.name === "w:t" || node.name === "w:delText")) words += text;
    }
  }
  return words;
}

/** A note or comment whose anchor has gone would stay in the file unseen, and Word dislikes half a range. */
function removeOrphans(before: WordPackage, after: WordPackage, patch: PackagePatch): void {
  const idsIn = (wordPackage: WordPackage, name: string): Set<string> => {
    const parts = trackedParts(wordPackage).filter(({ root }) => root.scope.source.includes(name.slice(2)));
    return new Set(
      parts.flatMap(({ root }) => root.descendants(name).map((element) => element.attribute("w:id") ?? "")),
    );
  };
  const lost = (name: string): string[] => {
    const had = idsIn(before, name);
    const left = had.size > 0 ? idsIn(after, name) : had;
    return [...had].filter((id) => !left.has(id));
  };
  for (const kind of ["footnote", "endnote"]) {
    const [ids, part] = [lost(`w:${kind}Reference`), after.related(`${kind}s`)];
    for (const note of part?.root.elements(`w:${kind}`) ?? []) {
      if (ids.includes(note.attribute("w:id") ?? "")) patch.remove(part?.path ?? "", note);
    }
  }
  removeComments(after, patch, lost("w:commentReference"));
  for (const [one, other] of [
    ["w:bookmarkStart", "w:bookmarkEnd"],
    ["w:commentRangeStart", "w:commentRangeEnd"],
  ] as const) {
    const ids = [...lost(one), ...lost(other)];
    for (const { path, root } of ids.length > 0 ? trackedParts(after) : []) {
      for (const half of [...root.descendants(one), ...root.descendants(other)]) {
        if (ids.includes(half.attribute("w:id") ?? "")) patch.remove(path, half);
      }
    }
  }
}
