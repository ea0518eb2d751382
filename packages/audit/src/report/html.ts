import { number } from "../words.ts";

/** Markup that `html` built. A plain string can reach the page only as text. */
class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type { Html };
export type Content = Html | string | number | false | null | undefined | Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === false || content === null || content === undefined) return "";
  return (
    `${content}`
      .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
      // Controls and direction overrides could hide or reorder the words around them.
      .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd")
  );
}

export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.map((part, position) => part + render(values[position])).join(""));
}

/** What an administrator typed, in whatever direction it is written. */
export const typed = (text: string | null): Content => (text ? html`<bdi class="typed">${text}</bdi>` : "–");

/** Enough of an id to find it in the spreadsheets. */
export const shortId = (id: string): Html => html`<code title="${id}">${id.slice(0, 12)}</code>`;

export const nowrap = (text: string): Html => html`<span class="nowrap">${text}</span>`;

interface TableOptions {
  /** Said instead of a table without rows. */
  empty: string;
  /** The spreadsheet that has every row. Without one, none is left out. */
  file?: string;
  limit?: number;
}

export function table<Row>(
  rows: Row[],
  columns: Record<string, (row: Row) => Content>,
  { empty, file, limit = 50 }: TableOptions,
): Html {
  if (rows.length === 0) return html`<p class="none">${empty}</p>`;
  const shown = file ? rows.slice(0, limit) : rows;
  const head = Object.keys(columns).map((name) => html`<th scope="col">${name}</th>`);
  const body = shown.map(
    (row) => html`<tr>${Object.values(columns).map((cell) => html`<td>${cell(row)}</td>`)}</tr>\n`,
  );
  const note = html`<p class="note">Showing ${number(shown.length)} of ${number(rows.length)}. All are in <code>${file}</code>.</p>`;
  return html`<div class="rows"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>${shown.length < rows.length && note}`;
}
