const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});
const SMALL =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const ORDINAL_WORDS: Record<string, string> = {
  one: "first",
  two: "second",
  three: "third",
  five: "fifth",
  eight: "eighth",
  nine: "ninth",
  twelve: "twelfth",
};
const LATIN = "abcdefghijklmnopqrstuvwxyz";
const RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя";
const HAN_DIGITS = "〇一二三四五六七八九";
/** Word's own limit. It also keeps a hostile start value from making a label of megabytes. */
const LARGEST = 32767;

type Format = (value: number) => string;

function roman(value: number): string {
  let rest = value;
  let text = "";
  for (const [sign, worth] of ROMAN) {
    text += sign.repeat(Math.floor(rest / worth));
    rest %= worth;
  }
  return text;
}

/** After z, Word goes on with aa, bb, cc, and starts again after 30 rounds. */
function repeating(signs: string): Format {
  return (value) => signs.charAt((value - 1) % signs.length).repeat((Math.floor((value - 1) / signs.length) % 30) + 1);
}

function cycling(signs: string): Format {
  return (value) => signs.charAt((value - 1) % signs.length);
}

/** One character for each of the first `count` values, from `first` on. */
function series(first: string, count: number): Format {
  return (value) => (value <= count ? String.fromCharCode(first.charCodeAt(0) + value - 1) : String(value));
}

function digits(signs: string): Format {
  return (value) => String(value).replace(/\d/g, (digit) => signs.charAt(Number(digit)));
}

function words(value: number): string {
  const join = (head: string, separator: string, rest: number): string =>
    rest ? head + separator + words(rest) : head;
  if (value >= 1000) return join(`${words(Math.floor(value / 1000))} thousand`, " ", value % 1000);
  if (value >= 100) return join(`${words(Math.floor(value / 100))} hundred`, " ", value % 100);
  return SMALL[value] ?? join(TENS[Math.floor(value / 10) - 2] ?? "", "-", value % 10);
}

function ordinalWords(value: number): string {
  return words(value).replace(/[a-z]+$/, (last) => ORDINAL_WORDS[last] ?? `${last.replace(/y$/, "ie")}th`);
}

function ordinal(value: number): string {
  const isTeen = Math.floor(value / 10) % 10 === 1;
  return `${value}${(!isTeen && ["th", "st", "nd", "rd"][value % 10]) || "th"}`;
}

function hanCounting(value: number): string {
  if (value >= 1000) return digits(HAN_DIGITS)(value);
  const [hundreds, tens, ones] = [Math.floor(value / 100), Math.floor(value / 10) % 10, value % 10];
  const head = hundreds ? `${HAN_DIGITS[hundreds]}百${!tens && ones ? "零" : ""}` : "";
  const middle = tens ? `${tens > 1 || hundreds ? HAN_DIGITS[tens] : ""}十` : "";
  return head + middle + (ones ? HAN_DIGITS[ones] : "");
}

/** Letters that add up to the value. 15 and 16 are written 9+6 and 9+7, since 10+5 and 10+6 spell a name of God. */
function hebrewNumeral(value: number): string {
  const hundreds = "ת".repeat(Math.floor(value / 400)) + " קרש".charAt(Math.floor(value / 100) % 4);
  const rest = value % 100;
  const [tens, ones] = [" יכלמנסעפצ".charAt(Math.floor(rest / 10)), " אבגדהוזחט".charAt(rest % 10)];
  return (hundreds + (rest === 15 ? "טו" : rest === 16 ? "טז" : tens + ones)).replaceAll(" ", "");
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const FORMATS = new Map<string, Format>(
  Object.entries({
    lowerLetter: repeating(LATIN),
    upperLetter: repeating(LATIN.toUpperCase()),
    lowerRoman: roman,
    upperRoman: (value) => roman(value).toUpperCase(),
    ordinal,
    cardinalText: (value) => capitalised(words(value)),
    ordinalText: (value) => capitalised(ordinalWords(value)),
    hex: (value) => value.toString(16).toUpperCase(),
    chicago: repeating("*†‡§"),
    numberInDash: (value) => `- ${value} -`,
    decimalEnclosedCircle: series("①", 20),
    decimalEnclosedCircleChinese: series("①", 10),
    decimalEnclosedParen: series("⑴", 20),
    decimalEnclosedFullstop: series("⒈", 20),
    decimalFullWidth: digits("０１２３４５６７８９"),
    hindiNumbers: digits("०१२३४५६७८९"),
    thaiNumbers: digits("๐๑๒๓๔๕๖๗๘๙"),
    ideographDigital: digits(HAN_DIGITS),
    ideographTraditional: cycling("甲乙丙丁戊己庚辛壬癸"),
    chineseCounting: hanCounting,
    chineseCountingThousand: hanCounting,
    japaneseCounting: hanCounting,
    taiwaneseCounting: hanCounting,
    taiwaneseCountingThousand: hanCounting,
    aiueoFullWidth: cycling(
      "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
    ),
    ganada: cycling("가나다라마바사아자차카타파하"),
    chosung: cycling("ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
    russianLower: repeating(RUSSIAN),
    russianUpper: repeating(RUSSIAN.toUpperCase()),
    hebrew1: hebrewNumeral,
    arabicAbjad: repeating("أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"),
    thaiLetters: repeating("กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ"),
    aiueo: cycling("ｱｲｳｴｵｶｷｸｹｺｻｼｽｾｿﾀﾁﾂﾃﾄﾅﾆﾇﾈﾉﾊﾋﾌﾍﾎﾏﾐﾑﾒﾓﾔﾕﾖﾗﾘﾙﾚﾛﾜｦﾝ"),
    irohaFullWidth: cycling(
      "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン",
    ),
    ideographZodiac: cycling("子丑寅卯辰巳午未申酉戌亥"),
    koreanDigital: digits("영일이삼사오육칠팔구"),
    hebrew2: repeating("אבגדהוזחטיכלמנסעפצקרשת"),
    arabicAlpha: repeating("أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
  } satisfies Record<string, Format>),
);

/** A counter in one of Word's number formats (ECMA-376, 17.18.59). Unknown formats are decimal, as in Word. */
export function formatNumber(value: number, format: string): string {
  if (format === "none" || format === "bullet") return "";
  // A custom format is given by example: "001, 002, 003, ...".
  const width = format === "decimalZero" ? 2 : (/^0{1,8}1,/.exec(format)?.[0].length ?? 1) - 1;
  const write = value >= 1 && value <= LARGEST ? FORMATS.get(format) : undefined;
  return write ? write(value) : String(value).padStart(width, "0");
}
