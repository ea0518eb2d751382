import {
  describeCall,
  describeOutcome,
  describeQuotation,
  isSoundQuotation,
  type TranscriptItem,
} from "@junior-sealed/agent";
import type { Quotation } from "@junior-sealed/protocol";

export type ShownQuotation = Quotation & { verdict: string; isSound: boolean };

type Of<Kind> = Extract<TranscriptItem, { kind: Kind }>;

/** A transcript item with the words that every front end uses for it. `key` is the same on every page that holds it. */
export type ShownItem = { key: string } & (
  | Of<"user" | "notice">
  | (Omit<Of<"assistant">, "quotations"> & { quotations: ShownQuotation[] })
  | (Of<"tool"> & { line: string; outcome: string })
);

export function shownQuotation(quotation: Quotation): ShownQuotation {
  return { ...quotation, verdict: describeQuotation(quotation), isSound: isSoundQuotation(quotation) };
}

export function shownItems(items: TranscriptItem[]): ShownItem[] {
  let place = 0;
  return items.map((item, index) => {
    place = items[index - 1]?.seq === item.seq ? place + 1 : 0;
    const key = `${item.seq}.${place}`;
    if (item.kind === "tool") return { ...item, key, line: describeCall(item), outcome: describeOutcome(item) };
    if (item.kind === "assistant") return { ...item, key, quotations: item.quotations.map(shownQuotation) };
    return { ...item, key };
  });
}
