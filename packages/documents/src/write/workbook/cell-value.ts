// Which texts become numbers and dates. One does only when it has a single reading, and it then looks as it was written.

export interface CellValue {
  value: number;
  /** An Excel number format. */
  format: string;
}

const MONTHS = "january february march april may june july august september october november december".split(" ");
const DAY_MS = 86_400_000;
/** Excel counts days from here. It takes 1900 for a leap year, so earlier dates stay text. */
const DAY_ZERO = Date.UTC(1899, 11, 30);
/** Excel keeps no more. */
const MOST_DIGITS = 15;

const DATES: [pattern: RegExp, format: string][] = [
  [/^(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)$/, "yyyy\\-mm\\-dd"],
  [/^(?<day>\d\d?)(?:st|nd|rd|th)? (?<month>[a-z]{3,9})\.?,? (?<year>\d{4})$/i, "d\\ mmmm\\ yyyy"],
  [/^(?<month>[a-z]{3,9})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})$/i, "mmmm\\ d\\,\\ yyyy"],
];

const NUMBER =
  /^(?<sign>-?)(?<currency>[$£€¥]|(?:USD|EUR|GBP|CHF|CAD|AUD|JPY) )?(?<whole>0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(?<fraction>\d+))?(?<percent>%?)$/;

function dateOf(text: string): CellValue | undefined {
  for (const [pattern, format] of DATES) {
    const { year = "", month = "", day = "" } = pattern.exec(text)?.groups ?? {};
    if (!year) continue;
    const index = /^\d/.test(month)
      ? Number(month) - 1
      : MONTHS.findIndex((name) => name.startsWith(month.toLowerCase()));
    const date = new Date(Date.UTC(Number(year), index, Number(day)));
    const exists = date.getUTCMonth() === index && date.getUTCDate() === Number(day);
    return exists && Number(year) > 1900 ? { value: (date.getTime() - DAY_ZERO) / DAY_MS, format } : undefined;
  }
  return undefined;
}

function numberOf(text: string): CellValue | undefined {
  const { sign = "", currency = "", whole, fraction = "", percent = "" } = NUMBER.exec(text)?.groups ?? {};
  if (whole === undefined) return undefined;
  const digits = whole.replaceAll(",", "");
  // Much of Europe writes a thousand as 1.000.
  const mayBeThousands = /^[1-9]\d{0,2}$/.test(whole) && fraction.length === 3 && !percent;
  if (mayBeThousands || digits.length + fraction.length > MOST_DIGITS) return undefined;
  const pattern = (digits === whole ? "0" : "#,##0") + (fraction && `.${"0".repeat(fraction.length)}`);
  return {
    value: Number(`${sign}${digits}.${fraction}0e${percent ? -2 : 0}`),
    format: (currency && `"${currency}"`) + pattern + percent,
  };
}

/** Undefined for what stays text, such as 03/04/2026, 007 or 4.1.2. */
export function cellValue(text: string): CellValue | undefined {
  return dateOf(text.trim()) ?? numberOf(text.trim());
}
