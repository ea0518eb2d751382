const GREEK_UPPER = "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ";
const GREEK_LOWER = "αβχδεφγηιϕκλμνοπθρστυϖωξψζ";

/** Signs by their position in the font, in runs that start at the given code. */
function table(runs: [first: number, signs: string][]): Map<number, string> {
  return new Map(runs.flatMap(([first, signs]) => [...signs].map((sign, at): [number, string] => [first + at, sign])));
}

const FONTS = new Map([
  [
    "symbol",
    table([
      [0x20, " !∀#∃%&∋()*+,−./0123456789:;<=>?≅"],
      [0x41, `${GREEK_UPPER}[∴]⊥_‾${GREEK_LOWER}{|}∼`],
      [0xa0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…"],
      [0xbe, "—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"],
      [0xf1, "〉∫"],
    ]),
  ],
  [
    "wingdings",
    table([
      [0x20, " "],
      [0x28, "☎"],
      [0x2a, "✉"],
      [0x4a, "☺😐☹"],
      [0x6c, "●❍■☐☐☐☐⬧⧫◆❖⬥☒"],
      [0x81, "①②③④⑤⑥⑦⑧⑨⑩"],
      [0x8c, "❶❷❸❹❺❻❼❽❾❿·•▪○"],
      [0xa4, "◉◎○▪☐"],
      [0xab, "★"],
      [0xd8, "➢"],
      [0xdf, "←→↑↓"],
      [0xe7, "←→"],
      [0xef, "⇦⇨"],
      [0xfb, "✗✓☒☑"],
    ]),
  ],
  [
    "wingdings 2",
    table([
      [0x4f, "✗✓☒☑☒☒"],
      [0x97, "•●●○"],
      [0xa2, "■☐"],
      [0x2a, "☐"],
    ]),
  ],
  [
    "webdings",
    table([
      [0x61, "✓"],
      [0x63, "☐"],
      [0x72, "✗"],
    ]),
  ],
]);

/** True for a font whose letters are pictures or Greek, so that its codes are not what the reader sees. */
export function isSymbolFont(font: string | undefined): boolean {
  return font !== undefined && /^(?:symbol|w[ie]n?[gb]dings(?: \d)?)$/i.test(font);
}

/** What `text` shows in `font`. A picture that Unicode lacks becomes a bullet. */
export function symbolText(text: string, font: string | undefined): string {
  const signs = FONTS.get(font?.toLowerCase() ?? "");
  // Word stores a symbol font's codes either as they are or moved up to U+F000.
  if (isSymbolFont(font))
    return text.replace(/[!-\xff\uf020-\uf0ff]/g, (sign) => signs?.get(sign.charCodeAt(0) & 0xff) ?? "•");
  return text.replace(/[\uf020-\uf0ff]/g, (sign) => String.fromCharCode(sign.charCodeAt(0) & 0xff));
}

/** The character with this code, or U+FFFD when there is none. */
export function characterAt(code: number): string {
  return code >= 0x20 && code <= 0x10ffff ? String.fromCodePoint(code) : "\uFFFD";
}

const PLAIN_SIGNS = "0123456789+-−=()";
const SCRIPT_SIGNS = { super: "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾", sub: "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎" };

/**
 * Raised or lowered figures as the characters that Unicode has for them, so that $250 with a note 1 never reads as
 * $2501. Letters, as in 1st, stay as they are. One character stands for one.
 */
export function scriptText(text: string, script: "super" | "sub"): string {
  if (!/\d/.test(text)) return text;
  return text.replace(/[\d+\-−=()]/g, (sign) => SCRIPT_SIGNS[script].charAt(PLAIN_SIGNS.indexOf(sign)));
}
