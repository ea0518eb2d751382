import { Parser } from "htmlparser2";

export type CssStyle = Map<string, string>;

/** A tag, a class or an id, or a tag with one of those. Rules that depend on an element's surroundings are not read. */
const SIMPLE_SELECTOR = /^(?:[a-z][a-z\d]*)?(?:[.#][\w-]+)?$/i;
/** Only these change what is read, and keeping no others bounds the work for each element. */
const PROPERTIES =
  /^(?:display|visibility|text-(?:decoration(?:-line)?|align)|font-(?:weight|style|family)|vertical-align|white-space|list-style(?:-type)?|(?:page-)?break-(?:before|after))$/;

/** The rules of a page's own style sheets. Those inside `@media` hold only on some screens, and are left out. */
export class StyleSheet {
  readonly #rules = new Map<string, CssStyle>();

  constructor(html: string) {
    if (!/<style/i.test(html)) return;
    let css: string | undefined;
    new Parser({
      onopentagname: (tag) => {
        if (tag === "style") css = "";
      },
      ontext: (text) => {
        if (css !== undefined) css += text;
      },
      onclosetag: () => {
        if (css) this.#read(css);
        css = undefined;
      },
    }).end(html);
  }

  /** The properties that an element sets itself. Later entries win, as in CSS. */
  of(tag: string, attributes: Record<string, string>): CssStyle {
    const classes = attributes.class?.toLowerCase().split(/\s+/) ?? [];
    const id = `#${attributes.id?.toLowerCase()}`;
    const selectors = [tag, ...classes.flatMap((name) => [`.${name}`, `${tag}.${name}`]), id, tag + id];
    const inherited = selectors.flatMap((selector) => [...(this.#rules.get(selector) ?? [])]);
    return new Map([...inherited, ...declarations(attributes.style ?? "")]);
  }

  #read(css: string): void {
    let depth = 0;
    let selectors = "";
    let text = "";
    for (const part of css.replace(/\/\*.*?(?:\*\/|$)|<!--|-->/gs, "").split(/([{}])/)) {
      if (part === "{" && depth++ === 0) selectors = text.slice(text.lastIndexOf(";") + 1).toLowerCase();
      else if (part === "}" && depth > 0 && --depth === 0 && !selectors.includes("@")) this.#add(selectors, text);
      text = part === "{" || part === "}" ? "" : part;
    }
  }

  #add(selectors: string, body: string): void {
    const style = new Map(declarations(body));
    for (const selector of selectors.split(",").map((one) => one.trim())) {
      if (selector && SIMPLE_SELECTOR.test(selector)) {
        this.#rules.set(selector, new Map([...(this.#rules.get(selector) ?? []), ...style]));
      }
    }
  }
}

function declarations(text: string): [string, string][] {
  return text.split(";").flatMap((declaration): [string, string][] => {
    const [name = "", value = ""] = declaration.toLowerCase().split(":", 2);
    return PROPERTIES.test(name.trim()) ? [[name.trim(), value.replace(/!important|["']/g, "").trim()]] : [];
  });
}
