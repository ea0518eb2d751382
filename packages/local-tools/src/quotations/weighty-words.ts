// Words that carry a clause's meaning, and that a bracket or an ellipsis may therefore not change or hide.
const NUMBER =
  /\p{N}|\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion|half|twice)\b/iu;
const NEGATION = /\b(?:no|not|non|none|nor|neither|never|cannot|without|unless|except)\b|n['’]t\b/i;
const DUTY_OR_UNIT = /\b(?:shall|may|must|will|(?:hour|day|week|month|year)s?)\b/i;
/** A sentence, or an item of a list, ends here. */
const SENTENCE_END = /[.;]\s+(?=[\p{Lu}\p{N}(])/u;
/** Negations that govern the rest of their sentence, unlike those in "whether or not" or "if it does not pay". */
const DENIAL = new RegExp(
  [
    /\b(?:never|neither|nothing|cannot|(?:in|under|at|by|on)\s+no|(?:shan|won|can)['’]t)\b/,
    /(?<!\b(?:which|that|who)\s+(?:\w+\s+)?)\b(?:shall|will|may|must|can|should|would)(?:\s*,[^,]*,)?\s*(?:\w+\s+)?(?:not|no)\b/,
    /(?<!\bor\s+)\b(?:not|no|nor)(?:\s+to)?(?:\s*,[^,]*,)?\s*$/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);
const ENDS_IN_AUXILIARY = /\b(?:shall|will|may|must|can|should|would|is|are|do|does|has|have)[\s,]*$/i;
const HARMLESS_NEGATION =
  /\b(?:not\s+limited\s+to|whether\s+or\s+not|without\s+\w+|(?:no|not)\s+(?:later|less|more)\s+than)/gi;

export function mentionsNumber(text: string): boolean {
  return NUMBER.test(text);
}

export function negates(text: string): boolean {
  return NEGATION.test(text);
}

/** Whether a long omission between the words `before` and the rest of their quotation turns the sense round. */
export function reversesSense(before: string, omitted: string): boolean {
  const sentences = omitted
    .split(SENTENCE_END)
    .map((part) => part.replace(/\([^()]*\)/g, "").replace(HARMLESS_NEGATION, ""));
  if (ENDS_IN_AUXILIARY.test(before) && /\b(?:not|no|never|neither)\b/i.test(sentences[0] ?? "")) return true;
  return DENIAL.test(sentences.at(-1) ?? "");
}

export function isWeighty(text: string): boolean {
  return mentionsNumber(text) || negates(text) || DUTY_OR_UNIT.test(text);
}
