import { Parser } from "htmlparser2";
import { formatNumber } from "../../build/number-formats.ts";
import { FlowDocument } from "../../flow/flow-document.ts";
import { HIDDEN, STRUCK } from "../../flow/marks.ts";
import { LINE_BREAK, type ListLabel, type Mark } from "../../flow/model.ts";
import type { PrintedDocument } from "../../text/printed.ts";

const UNSEEN = new Set(["script", "style", "title", "template", "xml"]);
const BLOCK =
  /^(?:p|div|h[1-6]|li|[ou]l|d[ltd]|table|caption|blockquote|pre|hr|address|section|article|header|footer)$/;
const STRIKING = new Set(["del", "s", "strike"]);
const LIST_FORMATS = new Map([
  ["a", "lowerLetter"],
  ["A", "upperLetter"],
  ["i", "lowerRoman"],
  ["I", "upperRoman"],
]);

/** What an element hands down to its content. */
interface Context {
  marks: readonly Mark[];
  unseen?: boolean;
  verbatim?: boolean;
  inCell?: boolean;
  list?: { format: string | undefined; next: number } | undefined;
}

/** The words of an HTML message body. Nothing that it links to is fetched. */
export function htmlText(html: string): PrintedDocument {
  const document = new FlowDocument();
  const flow = document.body;
  const outer: Context[] = [];
  let context: Context = { marks: [] };
  let label: ListLabel | undefined;
  let afterSpace = true;

  function endParagraph(): void {
    const { hasWords } = flow;
    flow.endParagraph({ label: hasWords ? label : undefined, inTable: context.inCell });
    if (hasWords) label = undefined;
    afterSpace = true;
  }

  new Parser({
    onopentag(tag, attributes) {
      if (BLOCK.test(tag) || tag === "br") endParagraph();
      if (tag === "li") label = nextLabel(context, attributes.value);
      outer.push(context);
      context = within(context, tag, attributes);
    },
    ontext(source) {
      if (context.unseen) return;
      let text = context.verbatim ? source.replace(/\r\n?|\n/g, LINE_BREAK) : source.replace(/[ \t\r\n]+/g, " ");
      if (afterSpace && !context.verbatim) text = text.replace(/^ /, "");
      if (text) afterSpace = text.endsWith(" ");
      flow.write(text, context.marks);
    },
    onclosetag(tag) {
      const isCell = tag === "td" || tag === "th";
      if (BLOCK.test(tag) || isCell) endParagraph();
      if (isCell) flow.endCell();
      if (tag === "tr") flow.endRow(context.inCell);
      if (tag === "li") label = undefined;
      context = outer.pop() ?? context;
    },
  }).end(html);
  flow.endParagraph();
  return document.print("eml");
}

function within(context: Context, tag: string, attributes: Record<string, string>): Context {
  const style = attributes.style ?? "";
  const inner = { ...context };
  const mark = (added: Mark): void => {
    if (!inner.marks.includes(added)) inner.marks = [...inner.marks, added];
  };
  if (STRIKING.has(tag) || /line-through/i.test(style)) mark(STRUCK);
  if ("hidden" in attributes || /display\s*:\s*none|visibility\s*:\s*hidden/i.test(style)) mark(HIDDEN);
  if (UNSEEN.has(tag)) inner.unseen = true;
  if (tag === "pre") inner.verbatim = true;
  if (tag === "td" || tag === "th") inner.inCell = true;
  if (tag === "ul" || tag === "ol") {
    const format = tag === "ol" ? (LIST_FORMATS.get(attributes.type ?? "") ?? "decimal") : undefined;
    inner.list = { format, next: Number.parseInt(attributes.start ?? "", 10) || 1 };
  }
  return inner;
}

function nextLabel({ list }: Context, value = ""): ListLabel {
  if (!list?.format) return { text: "•", format: "bullet", list: "", level: 0 };
  list.next = Number.parseInt(value, 10) || list.next;
  return { text: `${formatNumber(list.next++, list.format)}.`, format: list.format, list: "", level: 0 };
}
