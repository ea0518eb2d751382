import { Parser } from "htmlparser2";
import type { MarkedToken, Token, Tokens } from "marked";
import { escapeXml } from "../../containers/xml-text.ts";
import type { Notes, NoteToken } from "./notes.ts";

interface Look {
  style?: "VerbatimChar";
  bold?: boolean;
  italic?: boolean;
  struck?: boolean;
  halfPoints?: number | undefined;
  /** Absent where a footnote cannot stand. */
  notes?: Notes;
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
export function runXml(text: string, look: Look = {}): string {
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
function linkXml(link: Tokens.Link, look: Look): string {
  if (!link.raw.startsWith("[")) return runXml(link.text, look);
  const label = runsXml(link.tokens, look);
  return link.href && link.href !== link.text ? label + runXml(` (${link.href})`, look) : label;
}

function tokenXml(token: MarkedToken | NoteToken, look: Look): string {
  switch (token.type) {
    case "noteSign":
      return look.notes?.signXml(token, runsXml) ?? runXml(token.raw, look);
    case "strong":
      return runsXml(token.tokens, { ...look, bold: true });
    case "em":
      return runsXml(token.tokens, { ...look, italic: true });
    case "del":
      // A single tilde means "about", and must not strike words out.
      if (!token.raw.startsWith("~~")) return runXml("~", look) + runsXml(token.tokens, look) + runXml("~", look);
      return runsXml(token.tokens, { ...look, struck: true });
    case "codespan":
      return runXml(token.text, { ...look, style: "VerbatimChar" });
    case "br":
      return runXml("\n");
    case "link":
      return linkXml(token, look);
    case "image":
      return runXml(`[Image${token.text && `: ${token.text}`}] (${token.href})`, look);
    case "escape":
      return runXml(token.text, look);
    case "checkbox":
      return runXml(token.checked ? "☒ " : "☐ ", look);
    case "text":
      return token.tokens ? runsXml(token.tokens, look) : runXml(decodeEntities(token.raw), look);
    default:
      // What looks like HTML is more often a blank to fill in, such as <Party Name>.
      return runXml(/^<br\s*\/?>$/i.test(token.raw) ? "\n" : token.raw, look);
  }
}

/** The runs of one paragraph. */
export function runsXml(tokens: Token[], look: Look = {}): string {
  return tokens.map((token) => tokenXml(token as MarkedToken, look)).join("");
}
