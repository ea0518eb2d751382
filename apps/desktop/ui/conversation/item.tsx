import { memo, type ReactNode, useState } from "react";
import type { ShownItem } from "../../host/shown-items.ts";
import { Icon, IconButton } from "../parts/icon.tsx";
import { counted, dateTime, plainWords } from "../plain-words.ts";
import { useConversation } from "./conversation-context.ts";
import { Markdown } from "./markdown.tsx";
import { ToolLine } from "./tool-line.tsx";

type Message = Extract<ShownItem, { kind: "user" | "assistant" }>;

function MessageTools({ item }: { item: Message }): ReactNode {
  const { showStored } = useConversation();
  const [copied, setCopied] = useState(false);
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(item.text).then(
      () => setCopied(true),
      () => {},
    );
  return (
    <div className="message-tools">
      <IconButton
        icon={copied ? "check" : "copy"}
        label={copied ? "Copied" : "Copy"}
        onClick={copy}
        onBlur={() => setCopied(false)}
      />
      <IconButton icon="server" label="What the server sees" onClick={() => showStored(item)} />
      <small>{dateTime(item.time)}</small>
    </div>
  );
}

function Reply({ item }: { item: Extract<ShownItem, { kind: "assistant" }> }): ReactNode {
  const missing = item.quotations.filter(({ found, inLibrary }) => !found && !inLibrary).length;
  const miscited = item.quotations.filter(
    ({ found, inLibrary, citation }) => (found || inLibrary) && citation === "wrong",
  ).length;
  return (
    <>
      <Markdown text={item.text} quotations={item.quotations} />
      {missing > 0 && (
        <p className="caution">
          <Icon name="alert" />
          {counted(missing, "quotation")} could not be found in the documents that were read. Do not rely on{" "}
          {missing === 1 ? "it" : "them"}.
        </p>
      )}
      {miscited > 0 && (
        <p className="caution">
          <Icon name="alert" />
          {counted(miscited, "quotation")} {miscited === 1 ? "is" : "are"} not in the file or clause that the answer
          gives.
        </p>
      )}
    </>
  );
}

interface ItemProps {
  item: ShownItem;
  /** A search led here. */
  found: boolean;
  working: boolean;
  last: boolean;
}

export const Item = memo(function Item({ item, found, working, last }: ItemProps): ReactNode {
  const className = `item ${item.kind}${found ? " found" : ""}${last ? " last" : ""}`;
  if (item.kind === "tool") {
    return (
      <div className={className}>
        <ToolLine item={item} working={working} />
      </div>
    );
  }
  // The newest failure is shown below the transcript instead, with what to do about it.
  if (item.kind === "notice" && item.code && last) return null;
  if (item.kind === "notice")
    return <p className="item aside">{plainWords({ message: item.text, remedy: item.remedy })}</p>;
  return (
    <article className={className} aria-label={item.kind === "user" ? "You" : "Junior Sealed"}>
      {item.kind === "user" ? <p className="bubble">{item.text}</p> : <Reply item={item} />}
      <MessageTools item={item} />
    </article>
  );
});
