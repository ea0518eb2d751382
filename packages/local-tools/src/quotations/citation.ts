// What a reply cites for a quotation: the file, and the clause or page. A reply is prose, so this goes by where the
// mentions stand. When in doubt it holds the reply to the nearest one, since a false alarm costs less than a false tick.
import { escapePattern, type Range } from "@junior-sealed/documents/text";

export interface Citation {
  /** The file that the words must be in. It may be one that was never read. */
  file?: string;
  /** Files that the reply only hints at, nearest first. Words found in one of them are rightly cited. */
  hinted: string[];
  /** The clauses or pages that the words must be in. */
  place?: Reference;
}

export interface Reference extends Range {
  kind: "clause" | "page";
  /** As written, such as `Section 4.1`. */
  text: string;
  /** One number, or several for `clauses 4.1 and 4.2`. `to` makes a range. */
  numbers: { from: string; to?: string }[];
}

interface Mention extends Range {
  path: string;
  /** `name` has the extension, `stem` lacks it, and `word` is one word that no other file's name has. */
  form: "name" | "stem" | "word";
  isRead: boolean;
}

const NUMBER = String.raw`(?:\d+[A-Z]?(?:\.\d+[A-Z]?)*|[IVXL]{1,6}(?:\.\d+)*\b)(?:\.?\s?\(\w{1,4}\))*`;
const KIND = String.raw`\b(?:[Ss]ub-?)?(?:[Cc]lauses?|[Ss]ections?|SECTION|[Aa]rticles?|ARTICLE|[Pp]aragraphs?|[Cc]l\.|[Ss]ec\.|[Aa]rt\.|([Pp]ages?|pp?\.))|§§?`;
const MORE = String.raw`(?:\s*(?:[-–/&]|to|and|or|,)\s*${NUMBER}(?![\d,.]*\s*(?:%|days?|months?|years?)))*`;
/** A number with no word before it is a reference only where nothing else could stand: alone in brackets or a cell. */
const BARE = String.raw`(?<=[(|]\s*|\.[a-z]{3,4},?\s+)\d+(?:\.\d+)+(?:\(\w{1,4}\))*(?=\s*[)|])`;
const REFERENCE = new RegExp(String.raw`(?:${KIND})\s*(${NUMBER}${MORE})|(${BARE})`, "g");
const FILE_NAME = /[\p{L}\p{N}][\p{L}\p{N}_.()-]*\.(?:docx?|pdf|txt|md|rtf|odt|xlsx?|eml|msg|html?|pptx)\b/giu;
/** What may stand between a quotation and a citation that follows it, as in `" (clause 3 of NDA.docx)`. */
const LEADS_TO_CITATION = /^["”'’»*_.,\s>]*(?:[([—–]|--|Source:|(?:is |appears )?(?:in|from|at) )/;
/** What makes a mention a contrast or a cross-reference, and not the source. */
const SETS_ASIDE =
  /\b(?:unlike|than|compared (?:to|with)|versus|vs\.?|subject to|notwithstanding|despite|except(?: for| under| in)?|see also)\s+(?:the |in )?[*_`]*$/i;
const SPEAKS = /^[*_`]*(?:'s|’s)?,?\s*(?:says|states|provides|reads|\(?(?:clause|section|article|page|§))/i;
const SENTENCE_END =
  /(?<!\b(?:[Cc]l|pp?|[Aa]rt|[Ss]ec|No|vs|Inc|Ltd|Co))(?<!^[ \t*#-]*\d+)[.!?][*_"”)]*\s+(?=[\p{Lu}*_`])|\n/gmu;

/** The citations of one reply's quotations. */
export class Citations {
  readonly #reply: string;
  readonly #mentions: Mention[];
  readonly #references: Reference[];
  readonly #passages: Range[];

  /** `paths` are the files that were read, and `passages` all of the reply's quotations. */
  constructor(reply: string, paths: string[], passages: Range[]) {
    // A quotation's own words cite nothing, and end no sentence.
    let prose = reply;
    for (const { start, end } of passages) prose = prose.slice(0, start) + "_".repeat(end - start) + prose.slice(end);
    const isSource = ({ start }: Range): boolean => !SETS_ASIDE.test(prose.slice(Math.max(0, start - 30), start));
    this.#reply = prose;
    this.#passages = passages;
    this.#mentions = mentionsIn(prose, paths).filter(isSource);
    this.#references = referencesIn(prose).filter(isSource);
  }

  of(passage: Range): Citation {
    const scopes = this.#scopesOf(passage);
    const nearest = <Item extends Range>(items: Item[], scope: Range): Item[] => {
      const inside = items.filter(({ start, end }) => start >= scope.start && end <= scope.end);
      const before = inside.filter(({ end }) => end <= passage.start);
      return [...before.toReversed(), ...inside.filter(({ start }) => start >= passage.end)];
    };
    const hinted: string[] = [];
    let file: Mention | undefined;
    for (const scope of scopes) {
      for (const mention of file ? [] : nearest(this.#mentions, scope)) {
        if (this.#isFirm(mention, scope)) file ??= mention;
        else if (!file && mention.isRead) hinted.push(mention.path);
      }
    }
    const [place] = scopes.filter(({ isClose }) => isClose).flatMap((scope) => nearest(this.#references, scope));
    return { file: file?.path, hinted, place: place && !this.#isOfOtherFile(place, passage) ? place : undefined };
  }

  /** A file that is called the Lease may be mentioned as a thing, and one that was never read as a thing to write. */
  #isFirm({ form, isRead, start, end }: Mention, { kind, isClose }: Scope): boolean {
    if (kind === "earlier" || form === "word") return false;
    if (form === "name") return isRead || isClose;
    const follows = /(?:\d|\))[*_]* (?:of|in) (?:the )?[*_`]*$/.test(this.#reply.slice(Math.max(0, start - 16), start));
    return kind !== "prose" || follows || SPEAKS.test(this.#reply.slice(end, end + 20));
  }

  /** As in `Clause 8 of MSA.docx breaks the playbook, which says "…"`. */
  #isOfOtherFile(place: Reference, passage: Range): boolean {
    const between = this.#mentions.filter(({ start, end }) => start >= place.end && end <= passage.start);
    const own =
      between.find(({ start }) => start - place.end < 12) ?? this.#mentions.findLast(({ end }) => end <= place.start);
    return between.length > 0 && between.at(-1)?.path !== own?.path;
  }

  /** The stretches of the reply in which a passage's citation may stand, the likeliest first. */
  #scopesOf(passage: Range): Scope[] {
    const reply = this.#reply;
    const line = lineAround(reply, passage);
    const scopes: Scope[] = [];
    const add = (range: Range | undefined, kind: Scope["kind"], isClose: boolean): void => {
      if (range) scopes.push({ start: range.start, end: range.end, kind, isClose });
    };
    add(this.#trailing(passage), "label", true);
    if (/^\s*\|/.test(reply.slice(line.start, line.end))) {
      const cellEnd = reply.indexOf("|", passage.end);
      add({ start: reply.lastIndexOf("|", passage.start), end: cellEnd < 0 ? line.end : cellEnd + 1 }, "label", true);
      const heading = columnHeading(reply, line, passage);
      // Where the columns are files, the other cells of the row are about other files.
      const isByFile = heading && this.#mentions.some(({ start, end }) => start >= heading.start && end <= heading.end);
      add(isByFile ? heading : line, "label", true);
    } else {
      const ends = [...reply.slice(0, line.end).matchAll(SENTENCE_END)].map(
        ({ 0: sign, index }) => index + sign.length,
      );
      const opening = ends.findLast((at) => at <= passage.start) ?? 0;
      add({ start: opening, end: passage.start }, "prose", true);
      // A quotation on a line of its own belongs to the line that leads in to it.
      const leadIn = /(\S.*:[*_]*)[ \t]*\n[\s>*_"“'‘-]*$/.exec(
        reply.slice(Math.max(0, passage.start - 600), passage.start),
      );
      if (leadIn) {
        const end = passage.start - leadIn[0].length + (leadIn[1] ?? "").length;
        add({ start: ends.findLast((at) => at < end - 3) ?? 0, end }, "prose", true);
      }
      add(this.#labelOf(line, passage), "label", true);
      add(
        {
          start: reply.lastIndexOf("\n\n", leadIn ? passage.start - leadIn[0].length : passage.start) + 1,
          end: passage.start,
        },
        "prose",
        false,
      );
    }
    add(headingAbove(reply, line.start), "label", false);
    add({ start: 0, end: passage.start }, "earlier", false);
    return scopes;
  }

  /** A citation right after the passage runs to the end of its brackets, its sentence or its line. */
  #trailing({ end }: Range): Range | undefined {
    const next = this.#passages.find(({ start }) => start > end)?.start ?? this.#reply.length;
    const rest = this.#reply.slice(end, Math.min(next, end + 300));
    const lead = LEADS_TO_CITATION.exec(rest)?.[0];
    if (!lead || /\n\s*\n/.test(lead)) return undefined;
    const inBrackets = /[([]$/.test(lead) && /^(?:[^()[\]\n]|\([^()\n]*\))*[)\]]/.exec(rest.slice(lead.length))?.[0];
    const body = inBrackets || /^.*?(?=[.;](?:\s+\p{Lu}|\s*$)|, (?:and|but|wh)|$)/mu.exec(rest.slice(lead.length))?.[0];
    return { start: end, end: end + lead.length + (body ?? "").length };
  }

  /** The bold words that open a line, as in `**Clause 8 (MSA.docx).** The cap is "…"`. */
  #labelOf(line: Range, passage: Range): Range | undefined {
    const label = /^[\s>*-]*?(?:\d+\.\s+)?\*\*[^*\n]+\*\*/.exec(this.#reply.slice(line.start, passage.start))?.[0];
    return label ? { start: line.start, end: line.start + label.length } : undefined;
  }
}

/** `label` is a place where a name can only be a citation. A clause counts only in a scope that `isClose`. */
interface Scope extends Range {
  kind: "label" | "prose" | "earlier";
  isClose: boolean;
}

function lineAround(reply: string, { start, end }: Range): Range {
  const lineEnd = reply.indexOf("\n", end);
  return { start: reply.lastIndexOf("\n", start - 1) + 1, end: lineEnd < 0 ? reply.length : lineEnd };
}

function headingAbove(reply: string, before: number): Range | undefined {
  const heading = [...reply.slice(0, before).matchAll(/^(?:#{1,6} .*|\*\*[^*\n]+\*\*:?[ \t]*)$/gm)].at(-1);
  return heading && { start: heading.index, end: heading.index + heading[0].length };
}

function columnHeading(reply: string, row: Range, passage: Range): Range | undefined {
  let first = row.start;
  while (first > 1 && /^\s*\|/.test(reply.slice(reply.lastIndexOf("\n", first - 2) + 1, first))) {
    first = reply.lastIndexOf("\n", first - 2) + 1;
  }
  const column = reply.slice(row.start, passage.start).split("|").length - 1;
  const cells = reply.slice(first, reply.indexOf("\n", first)).split("|");
  const start = first + cells.slice(0, column).join("|").length + 1;
  return first < row.start ? { start, end: start + (cells[column] ?? "").length } : undefined;
}

function referencesIn(reply: string): Reference[] {
  return [...reply.matchAll(REFERENCE)].map(({ 0: text, 1: page, 2: listed, 3: bare, index }) => {
    const numbers = (listed ?? bare ?? "").split(/\s*(?:[/&,]|and|or)\s*(?![^()]*\))/).map((one) => {
      const [from = "", to] = one.split(/\s*(?:[-–]|to)\s*/);
      return { from, to };
    });
    return { start: index, end: index + text.length, kind: page ? "page" : "clause", text, numbers };
  });
}

/** In the order of the reply. Where two overlap, as `NDA.docx` and `Mutual NDA.docx` do, the longer is meant. */
function mentionsIn(reply: string, paths: string[]): Mention[] {
  const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
  const stemOf = (path: string): string => nameOf(path).replace(/(?<=.)\.\w+$/, "");
  const owners = new Map<string, string[]>();
  for (const path of paths) {
    for (const word of new Set(
      stemOf(path)
        .toLowerCase()
        .match(/\p{L}{3,}/gu),
    ))
      owners.set(word, [...(owners.get(word) ?? []), path]);
  }
  const spellings: [text: string, path: string, form: Mention["form"]][] = [
    ...paths.flatMap((path): typeof spellings => [
      [path, path, "name"],
      [nameOf(path), path, "name"],
      [stemOf(path), path, "stem"],
    ]),
    ...[...owners].flatMap(([word, [path, other]]): typeof spellings =>
      path && !other && word !== "the" && word !== "and" ? [[word, path, "word"]] : [],
    ),
  ];
  const found: Mention[] = spellings.flatMap(([text, path, form]) => {
    const either = [...new Set([text.normalize(), text.normalize("NFD")])].map(escapePattern).join("|");
    const pattern = new RegExp(
      `(?<![A-Za-z\\d])(?:${either.replace(/[-_ ]+/g, "(?:[-_ ]|\\\\_)+")})(?![A-Za-z\\d]|\\.\\w)`,
      "gi",
    );
    return [...reply.matchAll(pattern)].map(({ 0: name, index }) => ({
      start: index,
      end: index + name.length,
      path,
      form,
      isRead: true,
    }));
  });
  for (const { 0: path, index } of reply.matchAll(FILE_NAME)) {
    found.push({ start: index, end: index + path.length, path, form: "name", isRead: false });
  }
  const rank = ({ start, end, form, isRead }: Mention): number =>
    (form === "name" ? 1000 : 0) + end - start + (isRead ? 0.5 : 0);
  const kept: Mention[] = [];
  for (const mention of found.sort((a, b) => rank(b) - rank(a))) {
    const rival = kept.find(({ start, end }) => start < mention.end && mention.start < end);
    if (!rival) kept.push(mention);
    // Two folders may each hold a file of this name, and the reply may mean either.
    else if (
      rival.start === mention.start &&
      rival.end === mention.end &&
      mention.isRead &&
      rival.path !== mention.path
    ) {
      kept.push({ ...mention, form: "word" });
    }
  }
  return kept.sort((a, b) => a.start - b.start || Number(a.form === "word") - Number(b.form === "word"));
}
