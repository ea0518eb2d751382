import type { Quotation } from "@junior-sealed/protocol";
import type { TranscriptItem } from "@junior-sealed/replay";
import { asWritten, fenced, literal, withOwnNumbers } from "../markdown.ts";
import { describeCall, describeOutcome, describeQuotation } from "../wording.ts";

const inOneLine = (text: string): string => literal(text.replace(/\s+/g, " ").trim());

const marks = (quotations: Quotation[]): string =>
  quotations.map((quotation) => `- ${inOneLine(`“${quotation.text}”: ${describeQuotation(quotation)}`)}`).join("\n");

/** In this computer's time zone, which it names: `2026-03-01 09:30 GMT+1`. Another device's clock may say anything. */
function localTime(time: number): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return "at an unknown time";
  const zone = new Intl.DateTimeFormat("en", { timeZoneName: "short" }).formatToParts(date).at(-1)?.value;
  return `${date.toLocaleString("sv", { dateStyle: "short", timeStyle: "short" })} ${zone}`;
}

function section(item: TranscriptItem): string {
  switch (item.kind) {
    case "user":
      return `## You, ${localTime(item.time)}\n\n${literal(item.text)}`;
    case "assistant": {
      const checked = item.quotations.length ? `\n\nChecked quotations:\n\n${marks(item.quotations)}` : "";
      return `## Junior Sealed, ${localTime(item.time)}\n\n${withOwnNumbers(asWritten(item.text))}${checked}`;
    }
    case "tool": {
      const outcome = item.result ? describeOutcome(item).toLowerCase() : "not run";
      return `*${inOneLine(describeCall(item))}${item.result?.status === "ok" ? "" : ` (${outcome})`}*`;
    }
    case "notice":
      return `*${inOneLine(item.text)}*`;
  }
}

export function transcriptMarkdown(title: string, items: TranscriptItem[], withToolResults: boolean): string {
  const sections = items.flatMap((item) => {
    const result = withToolResults && item.kind === "tool" && item.result ? [fenced(item.result.text)] : [];
    return [section(item), ...result];
  });
  return `${[`# ${inOneLine(title)}`, ...sections].join("\n\n")}\n`;
}
