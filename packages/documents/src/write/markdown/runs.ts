import { Parser } from "htmlparser2";
import type { MarkedToken, Token, Tokens } from "marked";
import { escapeXml } from "../../containers/write-xml.ts";
import type { Notes, NoteToken } from "./notes.ts";

interface RunFormat {
  style?: "VerbatimChar";
  bold?: boolean;
  italic?: boolean;
  struck?: boolean;
  halfPoints?: number | undefined;
}

/** Text in one look. A note's sign has `note`, and its text is the sign as it was typed. */
interface MarkdownRun {
  text: string;
  look: RunFormat;
  note?: NoteToken;
}

function decodeEntities(text: string): string {
  return text.replace(/&#?\w+;/g, (entity) => {
    let decoded = "";
    new Parser({ ontext: (part) => (decoded += part) }).end(entity);
    // HTML also reads the start of `&notice;` as an entity; Markdown does not.
    return decoded.length <= 2 ? decoded : entity;
  });
}

/** One run of text. A line end stays a line end, since addresses and signature blocks depend on it. */
export function runXml(text: string, look: RunFormat = {}): string {
  const properties =
    (look.style ? `<w:rStyle w:val="${look.style}"/>` : "") +
    (look.bold ? "<w:b/><w:bCs/>" : "") +
    (look.italic ? "<w:i/><w:iCs/>" : "") +
    (look.struck ? "<w:strike/>" : "") +
    (look.halfPoints ? `<w:sz w:val="${look.halfPoints}"/><w:szCs w:val="${look.halfPoints}"/>` : "");
  const content = text.split(/([\n\t])/).map((part) => {
    if (part === "\n") return "<w:br/>";
    if (part === "\t") return "<w:tab/>";
    return part && `<w:t xml:space="preserve">${escapeXml(part)}</w:t>`;
  });
  return `<w:r>${properties && `<w:rPr>${properties}</w:rPr>`}${content.join("")}</w:r>`;
}

/** Links are inert text with their address in sight: a click on a hidden address could send document text out. */
function linkRuns(link: Tokens.Link, look: RunFormat): MarkdownRun[] {
  if (!link.raw.startsWith("[")) return [{ text: link.text, look }];
  const label = runsOf(link.tokens, look);
  return link.href && link.href !== link.text ? [...label, { text: ` (${link.href})`, look }] : label;
}

function tokenRuns(token: MarkedToken | NoteToken, look: RunFormat): MarkdownRun[] {
  const plain = (text: string): MarkdownRun[] => [{ text, look }];
  switch (token.type) {
    case "noteSign":
      return [{ text: token.raw, look, note: token }];
    case "strong":
      return runsOf(token.tokens, { ...look, bold: true });
    case "em":
      return runsOf(token.tokens, { ...look, italic: true });
    case "del":
      // A single tilde means "about", and must not strike words out.
      if (!token.raw.startsWith("~~")) return [...plain("~"), ...runsOf(token.tokens, look), ...plain("~")];
      return runsOf(token.tokens, { ...look, struck: true });
    case "codespan":
      return [{ text: token.text, look: { ...look, style: "VerbatimChar" } }];
    case "br":
      return [{ text: "\n", look: {} }];
    case "link":
      return linkRuns(token, look);
    case "image":
      return plain(`[Image${token.text && `: ${token.text}`}] (${token.href})`);
    case "escape":
      return plain(token.text);
    case "checkbox":
      return plain(token.checked ? "☒ " : "☐ ");
    case "text":
      return token.tokens ? runsOf(token.tokens, look) : plain(decodeEntities(token.raw));
    default:
      // What looks like HTML is more often a blank to fill in, such as <Party Name>.
      return plain(/^<br\s*\/?>$/i.test(token.raw) ? "\n" : token.raw);
  }
}

function runsOf(tokens: Token[], look: RunFormat): MarkdownRun[] {
  return tokens.flatMap((token) => tokenRuns(token as MarkedToken, look));
}

/** The runs of one paragraph. `notes` is absent where a footnote cannot stand. */
export function runsXml(tokens: Token[], { notes, ...base }: RunFormat & { notes?: Notes } = {}): string {
  return runsOf(tokens, base)
    .map(({ text, look, note }) => (note && notes?.signXml(note, runsXml)) ?? runXml(text, look))
    .join("");
}

/** The words of a line of Markdown, exactly as a Word document would show them. */
export function plainText(tokens: Token[]): string {
  return runsOf(tokens, {})
    .map(({ text }) => text)
    .join("");
}
