// Works out the copies that leave the team, and what the approval and the model are told about them.
import { posix } from "node:path";
import { DocumentError, type ReadOptions } from "@junior-sealed/documents";
import { namesSecret, prepareDocx, type RedactionPlace, type Removed, redactDocx } from "@junior-sealed/documents/edit";
import { type PdfRedaction, preparePdf, redactPdf } from "@junior-sealed/documents/edit-pdf";
import { JuniorError, type ToolDetails } from "@junior-sealed/protocol";
import { type DocumentJob, documentBytes, reporting } from "../reading/document-bytes.ts";
import { counted } from "../tools/listing.ts";
import type { Report } from "../workers/serve-jobs.ts";
import { type Plan, savedAs } from "./plan.ts";
import type { Target } from "./target.ts";

interface Job {
  source: DocumentJob;
  target: Target;
}

/** A copy of either format, as it is reported. */
interface Outgoing {
  bytes: Uint8Array;
  removed: Removed[];
  left: string[];
}

const KIND_NAMES: Record<Removed["kind"], string> = {
  comment: "comments",
  hidden_text: "hidden text",
  property: "properties",
  custom_data: "custom data",
  revision_ids: "editing history",
  template: "the template's path",
  setting: "stored settings",
  link: "link addresses",
  field_code: "field codes",
  label: "labels and descriptions",
  unused_text: "text that is not shown",
  embedded_file: "embedded files",
  picture_data: "picture data",
  signature: "digital signatures",
  other_part: "other parts",
};
/** A person wrote these, so each is shown by itself. */
const WRITTEN: Removed["kind"][] = ["comment", "hidden_text", "unused_text"];
const PRIVATE_NAME = /internal|privileged|fall.?back|do.not.send/i;
const PICTURE_PDF =
  "Each page of the copy is a picture with searchable text. Links, form fields and digital signatures no longer work.";

/** One sentence that names the kinds of thing that were removed. */
function describeRemoved(removed: Removed[]): string {
  const kinds = [...new Set(removed.map(({ kind }) => KIND_NAMES[kind]))];
  return kinds.length > 0 ? `Removed: ${kinds.join(", ")}.` : "Nothing private was found to remove.";
}

export function showRemoved(removed: Removed[]): Plan["changes"] {
  return [...Map.groupBy(removed, ({ kind }) => kind)].flatMap(([kind, own]) => {
    const texts = own.map(({ text }) => (text.length > 1000 ? `${text.slice(0, 1000).toWellFormed()}…` : text));
    return (WRITTEN.includes(kind) ? texts : [texts.join("; ")]).map((text) => ({
      place: `removed: ${KIND_NAMES[kind]}`,
      pieces: [{ kind: "deleted" as const, text }],
    }));
  });
}

export function toldToModel(first: string, warnings: string[]): string {
  return [first, ...(warnings.length > 0 ? ["Tell the user:", ...warnings] : [])].join("\n");
}

function formatOf(path: string, also?: RegExp): "docx" | "pdf" {
  if (/\.docx$/i.test(path)) return "docx";
  if (/\.pdf$/i.test(path) || also?.test(path)) return "pdf";
  throw new DocumentError(
    "unsupported_format",
    `${path} is not a kind of file that can be cleared of what it hides. Save it as .docx or PDF first.`,
  );
}

function fromPdf({ bytes, removed, notes, pagesToCheck }: PdfRedaction): Outgoing {
  const gone: Removed[] = [
    ...notes.flatMap(({ text, isPrinted }): Removed[] => (isPrinted ? [] : [{ kind: "comment", text }])),
    { kind: "other_part", text: "Any properties, hidden text, links, scripts and earlier saved versions" },
  ];
  if (removed.attachments > 0)
    gone.push({ kind: "embedded_file", text: counted(removed.attachments, "attached file") });
  if (removed.bookmarks) gone.push({ kind: "label", text: "Bookmarks" });
  const left = [PICTURE_PDF];
  const marked = [...new Set(notes.flatMap(({ page, isPrinted }) => (isPrinted ? page : [])))];
  if (marked.length > 0)
    left.push(`Notes, stamps or marks that were put on these pages stay visible: ${marked.join(", ")}.`);
  if (pagesToCheck.length > 0) {
    left.push(
      `Look at these pages, which were read by OCR and may hold handwriting or print that it missed: ${pagesToCheck.join(", ")}.`,
    );
  }
  return { bytes, removed: gone, left };
}

export async function planSending(
  { source, target, changes, keepComments }: Job & { changes: "keep" | "accept"; keepComments?: string[] | undefined },
  report: Report,
): Promise<Plan> {
  const { path } = source;
  const format = formatOf(path);
  const options = reporting(path, report);
  const { bytes: old } = await documentBytes(source, options);
  let copy: Outgoing;
  let leaving: { place: string; text: string }[];
  let state = "";
  const cautions: string[] = [];
  if (format === "pdf") {
    if (keepComments?.length)
      throw new JuniorError("invalid_arguments", "A PDF's comments cannot be kept. Leave keepComments out.");
    const prepared = await preparePdf(old, options);
    copy = fromPdf(prepared);
    leaving = prepared.notes.flatMap(({ page, text, isPrinted }) =>
      isPrinted && text ? { place: `page ${page}: this note will be sent`, text } : [],
    );
  } else {
    const { comments, counts, acceptedAuthors, ...prepared } = prepareDocx(old, { name: path, changes, keepComments });
    copy = prepared;
    if (acceptedAuthors.length > 0)
      cautions.push(`The copy accepts every open change by ${acceptedAuthors.join(", ")}, and no mark shows them.`);
    leaving = comments.flatMap((thread) =>
      [thread, ...thread.replies].map(({ author, text }) => ({
        place: `${thread.place && `${thread.place}: `}this comment by ${author || "an unknown author"} will be sent`,
        text,
      })),
    );
    state =
      counts.accepted > 0
        ? `${counted(counts.accepted, "tracked change")} accepted and `
        : `${counted(counts.tracked, "tracked change")} and `;
  }
  const { bytes, removed } = copy;
  const name = posix.basename(target.path);
  const left = [...copy.left, ...(PRIVATE_NAME.test(name) ? [`The other side will see the name ${name}.`] : [])];
  const what = `a copy of ${path} to send, with ${state}${leaving.length > 0 ? counted(leaving.length, "comment") : "no comments"}. ${describeRemoved(removed)}`;
  return savedAs(
    target,
    { ...source, bytes: old },
    {
      bytes,
      summary: `Make ${what}`,
      changes: [
        ...leaving.map(({ place, text }) => ({ place, pieces: [{ kind: "same" as const, text }] })),
        ...showRemoved(removed),
      ],
      warnings: [...cautions, ...left],
      details: { removed, left } satisfies ToolDetails<"prepareToSend">,
      result: toldToModel(`Made ${what}`, [...cautions, ...left]),
    },
  );
}

async function redactPages(
  bytes: Uint8Array,
  texts: string[],
  options: ReadOptions,
): Promise<Outgoing & { places: RedactionPlace[]; notFound: number[] }> {
  const redaction = await redactPdf(bytes, texts, options);
  const places = redaction.places.map(({ text, page, excerpt, hidden }) => {
    const words = texts[text] ?? "";
    const at = excerpt.toLowerCase().indexOf(words.toLowerCase());
    const place = `page ${page}${hidden ? ", in hidden text" : ""}`;
    if (at < 0) return { text, place, before: "", words, after: ` (in “${excerpt}”)` };
    return {
      text,
      place,
      before: excerpt.slice(0, at),
      words: excerpt.slice(at, at + words.length),
      after: excerpt.slice(at + words.length),
    };
  });
  return { ...fromPdf(redaction), places, notFound: redaction.notFound };
}

export async function planRedaction(
  { source, target, texts }: Job & { texts: string[] },
  report: Report,
): Promise<Plan> {
  const { path } = source;
  const redact = formatOf(path, /\.(?:png|jpe?g|tiff?)$/i) === "docx" ? redactDocx : redactPages;
  const worded = texts.filter((text) => /[\p{L}\p{N}]/u.test(text));
  if (namesSecret(posix.parse(target.path).name, worded)) {
    throw new JuniorError(
      "invalid_arguments",
      `The name ${target.path} holds a text that is to be redacted. Give the copy another name.`,
    );
  }
  const options = reporting(path, report);
  const { bytes: old } = await documentBytes(source, options);
  const { bytes, places, notFound, removed, left } = await redact(old, texts, options);
  if (places.length === 0) {
    throw new JuniorError(
      "edit_not_found",
      `None of the texts was found in the wording of ${path}, so no copy was made. Check their spelling. To remove only comments and metadata, use prepareToSend.`,
    );
  }
  const warnings = [
    ...notFound.map(
      (index) => `“${texts[index]}” was not found. If the file spells it differently, it is still there.`,
    ),
    ...left,
  ];
  const what = `${counted(places.length, "place")} in a copy of ${path}. ${describeRemoved(removed)}`;
  const shown = places.map(({ place, before, words, after }): Plan["changes"][number] => ({
    place,
    pieces: [
      { kind: "same" as const, text: before },
      { kind: "deleted" as const, text: words },
      { kind: "same" as const, text: after },
    ].filter(({ text }) => text),
  }));
  const details: ToolDetails<"redactFile"> = {
    places: places.map(({ place, words }) => ({ place, text: words })),
    notFound: notFound.map((index) => texts[index] ?? ""),
    removed,
    left,
  };
  return savedAs(
    target,
    { ...source, bytes: old },
    {
      bytes,
      summary: `Redact ${what}`,
      changes: [...shown, ...showRemoved(removed)],
      warnings,
      details,
      result: toldToModel(`Redacted ${what}`, warnings),
    },
  );
}
