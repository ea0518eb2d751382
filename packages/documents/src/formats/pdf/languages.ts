/** The commonest words of languages in the Latin alphabet, by Tesseract's names. English data reads them well enough. */
const COMMON_WORDS: Record<string, string> = {
  eng: "the of and to shall is any by with that this for be or",
  deu: "der die das und ist nicht mit von dem den des eine ein wird zu im auf oder bei sind werden zum einer muss",
  fra: "le la les des et est une du dans pour par sur qui que au aux ou sont pas ce cette sera",
  spa: "el la los las del y en que por para con una su se al es este sus como",
  ita: "il di che della del per con una sono non dei delle nel alla gli le si essere dal",
  por: "os do da dos das que em para com uma ao pelo pela ou por ser se nos este",
  nld: "het een van en dat niet met voor zijn wordt op aan te bij door deze worden zal",
  swe: "och att som av med till inte ska den det har eller ett om skall enligt",
  dan: "og af til med ikke skal den det som har eller er fra ved efter",
  pol: "nie jest przez oraz lub na od dla ze po przy jego tym umowy strony",
  ces: "se na je ve nebo pro podle jsou ze po od jako smlouvy strany",
  tur: "ve bir bu ile veya olarak olan her gibi kadar taraf sonra",
};

/** The language of a recognised text, when its words clearly show one other than English. */
export function foreignLanguageOf(text: string): string | undefined {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  const scores = Object.entries(COMMON_WORDS).map(([language, list]) => {
    const common = new Set(list.split(" "));
    const found = words.filter((word) => common.has(word));
    return { language, count: found.length, kinds: new Set(found).size };
  });
  // Where English stands beside another language, the other's data reads both.
  const [best] = scores.filter(({ language }) => language !== "eng").sort((a, b) => b.count - a.count);
  const english = scores[0]?.count ?? 0;
  return best && best.kinds >= 3 && best.count >= Math.max(0.07 * words.length, english / 2)
    ? best.language
    : undefined;
}
