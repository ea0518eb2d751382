// Characters that a reader takes for one another. Each list is safe inside a regular expression's brackets.
export const SINGLE_QUOTES = "'‘’‚‛ʼ′";
export const DOUBLE_QUOTES = '"“”„‟«»″';
export const DASHES = "-\u2010\u2011\u2012–—\u2015\u2212";
export const FIXED_SPACES = "\u00a0\u2007\u202f";
/** Soft hyphens, zero-width spaces and direction marks. */
export const INVISIBLES = "\u00ad\u200b\u200e\u200f\u2060\ufeff";
/** Accents that are stored as characters of their own, and the vowel signs of Hebrew and Arabic. */
export const LOOSE_ACCENTS = "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670";
/** Scripts that put no spaces between words, with their punctuation. A line may end between any two characters. */
export const UNSPACED = "\u0e00-\u0eff\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f";

const TYPOGRAPHY = [SINGLE_QUOTES, DOUBLE_QUOTES, ` ${FIXED_SPACES}`];
const TYPOGRAPHIC = new RegExp(`[${TYPOGRAPHY.map((kinds) => kinds.slice(1)).join("")}]`, "g");
const DASH = new RegExp(`[${DASHES}]`, "g");

/** Curly quotes as straight ones and fixed spaces as plain ones. The length stays the same. */
export function foldTypography(text: string): string {
  return text.replace(TYPOGRAPHIC, (sign) => TYPOGRAPHY.find((kinds) => kinds.includes(sign))?.charAt(0) ?? sign);
}

/** The same, and every dash as a hyphen. */
export function foldLookAlikes(text: string): string {
  return foldTypography(text).replace(DASH, "-");
}

/** Letters of the Latin, Greek, Cyrillic and Arabic scripts that may carry an accent. */
const ACCENTED_LETTERS = "\u00c0-\u024f\u0386-\u03ce\u0401\u0451\u0622-\u0625\u1e00-\u1fff";
const SMALL_FIGURES = "²³₀-₉";
const ACCENTED = new RegExp(`[${ACCENTED_LETTERS}]|[${SMALL_FIGURES}](?<=[A-Za-z].)`, "g");
const STROKED: Record<string, string> = { ø: "o", Ø: "O", ł: "l", Ł: "L", đ: "d", Đ: "D", ı: "i" };

const NOT_PLAIN = new RegExp(`[${ACCENTED_LETTERS}${SMALL_FIGURES}${LOOSE_ACCENTS}${INVISIBLES}]`);

/** True when the text has no accent to fold and nothing invisible to leave out. */
export function isPlain(text: string): boolean {
  return !NOT_PLAIN.test(text);
}

/** `é` as `e`, and `m²` as `m2`. The length stays the same, so accents that are stored apart are left. */
export function foldAccents(text: string): string {
  return text.replace(ACCENTED, (sign) => {
    const parts = sign.normalize(/\p{N}/u.test(sign) ? "NFKD" : "NFD");
    return STROKED[sign] ?? parts.charAt(0);
  });
}
