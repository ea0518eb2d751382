import type { ReactNode } from "react";
import type { ShownItem } from "../../host/shown-items.ts";
import { useQuery } from "../calls/use-query.ts";
import { Dialog } from "../parts/dialog.tsx";
import { SCROLLABLE } from "../parts/keyboard.ts";
import { Busy, ProblemNotice } from "../parts/notice.tsx";
import { useConversation } from "./conversation-context.ts";
import { Markdown } from "./markdown.tsx";

/** The columns that a reader cares most about come first. */
const MEANINGS: Record<string, string> = {
  ciphertext: "The words, sealed. Only your devices have the key.",
  type: "What kind of record it is.",
  created_at: "When it arrived.",
  payload: "All that the server may know about it.",
  seq: "Its place in the Conversation.",
  signature: "Your device's signature, so that any change shows.",
};

export function StoredRowDialog({ item, onClose }: { item: ShownItem; onClose(): void }): ReactNode {
  const { id } = useConversation();
  const [seq, text] =
    item.kind === "tool" ? [item.result?.seq ?? item.seq, item.result?.text ?? item.line] : [item.seq, item.text];
  const { data, problem, reload } = useQuery("storedRow", { id, seq });
  const columns = data
    ? [...new Set([...Object.keys(MEANINGS), ...Object.keys(data)])].filter((name) => name in data)
    : [];
  return (
    <Dialog wide title="What the server sees" onClose={onClose}>
      <div className="side-by-side">
        <section className="stack">
          <h3>What you see</h3>
          <div className="paper">
            {item.kind === "assistant" ? <Markdown text={text} /> : <p className="as-typed">{text}</p>}
          </div>
        </section>
        <section className="stack">
          <h3>The row that the server stores, fetched just now</h3>
          <ProblemNotice problem={problem} retry={reload} />
          {!data && !problem && <Busy>Asking the server…</Busy>}
          <dl className="stored-row">
            {columns.map((name) => (
              <div key={name}>
                <dt>
                  <code>{name}</code> <small>{Object.hasOwn(MEANINGS, name) && MEANINGS[name]}</small>
                </dt>
                <dd {...SCROLLABLE}>{typeof data?.[name] === "string" ? data[name] : JSON.stringify(data?.[name])}</dd>
              </div>
            ))}
          </dl>
        </section>
      </div>
    </Dialog>
  );
}
