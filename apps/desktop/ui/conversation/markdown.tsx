// Markdown becomes React elements, token by token. No string is ever parsed as HTML, and nothing here can load anything.
import { asWritten } from "@junior-sealed/agent/markdown";
import type { Quotation } from "@junior-sealed/protocol";
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { createElement, Fragment, type ReactNode } from "react";
import type { ShownQuotation } from "../../host/shown-items.ts";
import { Fallback } from "../parts/fallback.tsx";
import { SCROLLABLE } from "../parts/keyboard.ts";
import { OutsideLink } from "../parts/outside-link.tsx";
import { QuotationCheck } from "./quotation-check.tsx";

// A quotation's check passes through the lexer as private-use characters, so that it is drawn right after the quotation.
const [OPEN, CLOSE] = ["\ue000", "\ue001"];
const PLACEHOLDER = /\ue000(\d+)\ue001/;

/** `text` with a placeholder after each quotation. Any that the model wrote itself is replaced, so it cannot forge a check. */
function withPlaceholders(text: string, quotations: Pick<Quotation, "end">[]): string {
  const clean = text.replace(/[\ue000\ue001]/g, "\ufffd");
  let marked = "";
  let from = 0;
  for (const [index, { end }] of quotations.entries()) {
    const at = Math.max(from, end + (/^[*_]*["”'’»」]?/.exec(clean.slice(end, end + 4))?.[0].length ?? 0));
    marked += `${clean.slice(from, at)}${OPEN}${index}${CLOSE}`;
    from = at;
  }
  return marked + clean.slice(from);
}

/** Words, and the index of a quotation wherever a placeholder stood. */
function splitAtPlaceholders(text: string): (string | number)[] {
  return text.split(PLACEHOLDER).map((piece, index) => (index % 2 ? Number(piece) : piece));
}

const ENTITIES: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  "#39": "'",
  nbsp: "\u00a0",
  sect: "§",
};
const WRAPPERS = { paragraph: "p", blockquote: "blockquote", strong: "strong", em: "em", del: "del" } as const;

/** Children given one by one need no keys. */
const all = (nodes: ReactNode[]): ReactNode => createElement(Fragment, null, ...nodes);

function Rendered({ text, quotations }: Required<MarkdownProps>): ReactNode {
  const check = (index: number): ReactNode => quotations[index] && <QuotationCheck quotation={quotations[index]} />;
  const words = (raw: string): ReactNode =>
    all(splitAtPlaceholders(raw).map((piece) => (typeof piece === "number" ? check(piece) : piece)));
  const many = (tokens: Token[] = []): ReactNode => all(tokens.map((token) => one(token as MarkedToken)));

  function table({ header, rows }: Tokens.Table): ReactNode {
    const row = (tag: "th" | "td", cells: Tokens.TableCell[]): ReactNode => (
      <tr>
        {all(cells.map(({ align, tokens }) => createElement(tag, { className: align ?? undefined }, many(tokens))))}
      </tr>
    );
    return (
      <div className="table-scroller" {...SCROLLABLE}>
        <table>
          <thead>{row("th", header)}</thead>
          <tbody>{all(rows.map((cells) => row("td", cells)))}</tbody>
        </table>
      </div>
    );
  }

  function link(token: Tokens.Link): ReactNode {
    // A check inside a link would be a button inside a button.
    if (splitAtPlaceholders(token.raw).length > 1) return words(token.raw);
    return <OutsideLink href={token.href}>{many(token.tokens)}</OutsideLink>;
  }

  function one(token: MarkedToken): ReactNode {
    switch (token.type) {
      case "paragraph":
      case "blockquote":
      case "strong":
      case "em":
      case "del":
        return createElement(WRAPPERS[token.type], null, many(token.tokens));
      case "heading":
        return createElement(token.depth <= 2 ? "h2" : "h3", null, many(token.tokens));
      case "list":
        return createElement(
          token.ordered ? "ol" : "ul",
          null,
          // A browser would count 4, 5, 6 where the answer cites clauses 4, 7 and 12.
          ...token.items.map(({ raw, tokens }) =>
            createElement("li", { value: token.ordered ? Number.parseInt(raw, 10) : undefined }, many(tokens)),
          ),
        );
      case "table":
        return table(token);
      case "code":
        return <pre>{words(token.text)}</pre>;
      case "codespan":
        return <code>{words(token.text)}</code>;
      case "link":
        return link(token);
      case "image":
        return <span className="muted">[picture not loaded{token.text && words(`: ${token.text}`)}]</span>;
      case "html":
        if (/^<br ?\/?>$/i.test(token.raw)) return <br />;
        return token.block ? <p className="as-typed">{words(token.raw)}</p> : words(token.raw);
      case "text":
        return token.tokens
          ? many(token.tokens)
          : words(
              token.text.replace(/&(\w+|#39);/g, (raw, name) =>
                Object.hasOwn(ENTITIES, name) ? `${ENTITIES[name]}` : raw,
              ),
            );
      case "escape":
        return token.text;
      case "checkbox":
        return token.checked ? "☒ " : "☐ ";
      case "br":
      case "hr":
        return createElement(token.type);
      case "space":
        return null;
      default:
        return <p className="as-typed">{words(token.raw)}</p>;
    }
  }

  return many(new Lexer({ gfm: true, breaks: true }).lex(asWritten(withPlaceholders(text, quotations))));
}

interface MarkdownProps {
  text: string;
  quotations?: ShownQuotation[];
}

export function Markdown({ text, quotations = [] }: MarkdownProps): ReactNode {
  return (
    <div className="prose">
      <Fallback instead={<p className="as-typed">{text}</p>}>
        <Rendered text={text} quotations={quotations} />
      </Fallback>
    </div>
  );
}
