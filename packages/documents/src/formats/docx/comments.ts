import { TrackedListCounter } from "../../build/list-counter.ts";
import type { XmlElement } from "../../containers/xml.ts";
import { ANCHOR_LENGTH } from "./annotations.ts";
import type { StoryContext } from "./inlines.ts";
import type { WordStory } from "./paragraphs.ts";
import { isOn } from "./properties.ts";
import { StoryReader } from "./read-story.ts";

export interface WordComment {
  id: string;
  author: string;
  /** As `2026-01-31`, or empty. */
  day: string;
  /** The start of the wording that it is attached to. */
  anchor: { text: string; isDeleted: boolean };
  isResolved: boolean;
  story: WordStory;
  replies: WordComment[];
  /** The comment that opens its thread, when it is a reply. */
  thread?: WordComment;
}

/** Every comment by its id. Call it after the text is read, which finds their anchors. */
export function readComments(context: StoryContext): Map<string, WordComment> {
  const comments = new Map<string, WordComment>();
  const part = context.wordPackage.related("comments");
  if (!part) return comments;
  // Threads and their state are in a later extension, which knows a comment by the id of its last paragraph.
  const extensions = new Map<string | undefined, XmlElement>();
  for (const element of context.wordPackage.related("commentsExtended")?.root.elements() ?? []) {
    extensions.set(element.attribute("w15:paraId") ?? "", element);
  }
  const byParagraph = new Map<string | undefined, WordComment>();
  const parents = new Map<WordComment, string>();
  for (const element of part.root.elements("w:comment")) {
    const id = element.attribute("w:id") ?? "";
    const ids = element.descendants("w:p").flatMap((paragraph) => paragraph.attribute("w14:paraId") ?? []);
    const extension = extensions.get(ids.findLast((paragraphId) => extensions.has(paragraphId)));
    const story = new StoryReader(
      { ...context, counters: new TrackedListCounter(), annotations: undefined },
      part.path,
    );
    const comment: WordComment = {
      id,
      author: element.attribute("w:author") ?? "",
      day: /^\d{4}-\d\d-\d\d/.exec(element.attribute("w:date") ?? "")?.[0] ?? "",
      anchor: anchorOf(context.annotations?.anchors.get(id)),
      isResolved: isOn(extension?.attribute("w15:done")),
      story: story.read(element),
      replies: [],
    };
    comments.set(id, comment);
    for (const paragraphId of ids) byParagraph.set(paragraphId, comment);
    const parent = extension?.attribute("w15:paraIdParent");
    if (parent) parents.set(comment, parent);
  }
  for (const [reply, parentId] of parents) {
    const parent = byParagraph.get(parentId);
    const thread = parent?.thread ?? parent;
    if (!thread || thread === reply || reply.replies.length > 0) continue;
    reply.thread = thread;
    thread.replies.push(reply);
  }
  return comments;
}

function anchorOf(range: { live: string; deleted: string } | undefined): WordComment["anchor"] {
  const isDeleted = !range?.live.trim();
  const words = (isDeleted ? range?.deleted : range?.live) ?? "";
  const text = words.length > ANCHOR_LENGTH ? `${words.slice(0, ANCHOR_LENGTH).replace(/\s\S*$/, "")} …` : words;
  return { text: text.replace(/\s+/g, " ").trim(), isDeleted };
}
