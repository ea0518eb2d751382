import { Lexer, Marked, type MarkedToken, type Token, type Tokens } from "marked";
import { NOTE_SYNTAX, Notes } from "./notes.ts";
import { DEEPEST_LEVEL, INDENT, type ListDefinition } from "./numbering.ts";
import { type PageSetup, sectionsOf } from "./pages.ts";
import { runsXml, runXml } from "./runs.ts";
import { tableXml, writtenRows } from "./table.ts";

/** The list item that a block stands in. */
interface Item {
  /** Which of the lists it is in, from 1. */
  listId: number;
  level: number;
  /** Its number and those of the numbered items around it, outermost first; empty for a bullet. */
  numbers: number[];
  /** Whether its marker has been written. */
  marked: boolean;
  /** Whether it already holds a numbered list, which Word would continue. */
  hasNumbers: boolean;
}

interface BlockContext {
  lists: ListDefinition[];
  firstListId: number;
  notes: Notes;
  /** The room for text on the page. */
  width: number;
  item?: Item;
  quoted?: boolean;
}

// Each of these would swallow a contract's words: `[Buyer]: name` as a link's address, `<Party>` as an HTML block, and an
// indented sub-clause as code.
const markdown = new Marked({
  gfm: true,
  extensions: NOTE_SYNTAX,
  tokenizer: { def: () => undefined, html: () => undefined, code: () => undefined },
});

function indentOf({ item, quoted }: BlockContext): number {
  return INDENT * ((item ? item.level + 1 : 0) + (quoted ? 1 : 0));
}

function paragraphXml(runs: string, context: BlockContext, style?: string, borders = ""): string {
  const { item, quoted } = context;
  const name = style ?? (quoted ? "Quote" : item && "ListParagraph");
  let properties = name ? `<w:pStyle w:val="${name}"/>` : "";
  if (item && !item.marked) {
    properties += `<w:numPr><w:ilvl w:val="${item.level}"/><w:numId w:val="${context.firstListId + item.listId - 1}"/></w:numPr>${borders}`;
    item.marked = true;
  } else {
    properties += borders + (item ? `<w:ind w:left="${indentOf(context)}"/>` : "");
  }
  return `<w:p>${properties && `<w:pPr>${properties}</w:pPr>`}${runs}</w:p>`;
}

/** The marker of an item that does not begin with a paragraph. */
function pendingMarker(context: BlockContext): string {
  return context.item?.marked === false ? paragraphXml("", context) : "";
}

/** Markdown would count 1, 2, 3 where the author cited clauses 1, 4 and 9. Only `1. 1. 1.` is left to be counted. */
function numbersOf(list: Tokens.List): number[] {
  const written = list.items.map((item) => Number.parseInt(item.raw, 10));
  return written.every((number) => number === 1) ? written.map((_, index) => index + 1) : written;
}

function listXml(list: Tokens.List, context: BlockContext): string {
  const { lists, item: parent } = context;
  const level = Math.min(parent ? parent.level + 1 : 0, DEEPEST_LEVEL);
  const outer = parent && parent.level < level ? parent.numbers : [];
  const numbers = list.ordered ? numbersOf(list) : [];
  const sharesParent = parent && outer.length > 0 && !parent.hasNumbers;
  let listId = list.ordered ? (sharesParent ? parent.listId : 0) : lists.push({ base: 0 });
  if (parent && list.ordered) parent.hasNumbers = true;

  const items = list.items.map(({ tokens }, index) => {
    const number = numbers[index];
    if (number !== undefined && (!listId || number !== (numbers[index - 1] ?? 0) + 1)) {
      listId = lists.push({ base: level - outer.length, starts: [...outer, number] });
    }
    const item = {
      listId,
      level,
      numbers: number === undefined ? [] : [...outer, number],
      marked: false,
      hasNumbers: false,
    };
    const inner = { ...context, item };
    return blocksXml(tokens, inner) + pendingMarker(inner);
  });
  return items.join("");
}

function blockXml(token: MarkedToken, context: BlockContext, lead: string): string {
  const { notes, width } = context;
  switch (token.type) {
    case "space":
    case "checkbox":
      return "";
    case "heading":
      return paragraphXml(runsXml(token.tokens, { notes }), context, `Heading${token.depth}`);
    case "paragraph":
    case "text":
      return paragraphXml(lead + runsXml(token.tokens ?? [token], { notes }), context);
    case "code":
      return paragraphXml(runXml(token.text), context, "SourceCode");
    case "blockquote":
      return blocksXml(token.tokens, { ...context, quoted: true });
    case "list":
      return pendingMarker(context) + listXml(token, context);
    case "table":
      return pendingMarker(context) + tableXml(token, width, indentOf(context), notes);
    case "hr":
      // A long row of underscores is a line to sign on.
      if (token.raw.includes("____")) return paragraphXml(runXml(token.raw.trim()), context);
      return paragraphXml(
        "",
        context,
        undefined,
        '<w:pBdr><w:bottom w:val="single" w:sz="4" w:space="1" w:color="A6A6A6"/></w:pBdr>',
      );
    default:
      return paragraphXml(runXml(token.raw.trim()), context);
  }
}

function blocksXml(tokens: Token[], context: BlockContext): string {
  const blocks = tokens.map((token, index) => {
    const previous = tokens[index - 1];
    return blockXml(token as MarkedToken, context, previous?.type === "checkbox" ? runsXml([previous]) : "");
  });
  return blocks.join("");
}

/** A row with too many cells usually has a bar in its text, so the extra cells stay in its last one. */
function keepExtraCells(table: Tokens.Table): void {
  for (const [index, cells] of writtenRows(table).entries()) {
    const last = table.rows[index]?.at(-1);
    if (!last || cells.length <= table.header.length) continue;
    last.text = cells
      .slice(table.header.length - 1)
      .join("|")
      .trim();
    last.tokens = Lexer.lexInline(last.text, markdown.defaults);
  }
}

export interface Body {
  /** The paragraphs, tables and sections. */
  xml: string;
  /** The lists and the footnotes that they refer to. */
  lists: ListDefinition[];
  notes: string;
}

export function bodyOf(
  source: string,
  { page, firstListId, firstNoteId }: { page: PageSetup; firstListId: number; firstNoteId: number },
): Body {
  const lists: ListDefinition[] = [];
  const tokens = Lexer.lex(source.replace(/^\ufeff/, ""), markdown.defaults);
  markdown.walkTokens(tokens, (token) => {
    if (token.type === "table") keepExtraCells(token as Tokens.Table);
  });
  const notes = new Notes(tokens, firstNoteId);
  const text = tokens.filter((token) => !notes.has(token));
  const sections = sectionsOf(text, page).map(({ blocks, isTurned }, index, all) => {
    const width = isTurned ? page.width.turned : page.width.upright;
    const xml = blocksXml(blocks, { lists, firstListId, notes, width }) || "<w:p/>";
    const section = page.sectionXml({ isTurned, isFirst: index === 0 });
    if (index === all.length - 1) return xml + section;
    return `${xml}<w:p><w:pPr><w:spacing w:after="0" w:line="20" w:lineRule="exact"/>${section}</w:pPr></w:p>`;
  });
  return { xml: sections.join(""), lists, notes: notes.written.join("") };
}
