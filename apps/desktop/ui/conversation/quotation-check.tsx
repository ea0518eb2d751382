import type { ReactNode } from "react";
import type { ShownQuotation } from "../../host/shown-items.ts";
import { Icon } from "../parts/icon.tsx";
import { baseName } from "../plain-words.ts";
import { useConversation } from "./conversation-context.ts";

const NOT_LIVE_WORDING = { deleted: "Deleted text", hidden: "Hidden text", comment: "In a comment" };

/** Whether a quotation is in the document. When it is, this opens the passage. `file` is already named beside it. */
export function QuotationCheck({ quotation, file }: { quotation: ShownQuotation; file?: string }): ReactNode {
  const { showBeside } = useConversation();
  const { found, source, verdict, isSound, citation } = quotation;
  if (quotation.inLibrary) {
    const { path } = quotation.inLibrary;
    return (
      <button
        type="button"
        className="check aside"
        title={`Quotation: ${verdict}`}
        onClick={() => showBeside({ kind: "document", path, quotation })}
      >
        <Icon name={citation === "wrong" ? "alert" : "playbook"} />
        {citation === "wrong" ? "Wrongly cited: from your library" : "From your library"}
      </button>
    );
  }
  if (!found || !source) {
    return (
      <span className="check missing" title={`Quotation ${verdict}`}>
        <Icon name="alert" />
        Not found
      </span>
    );
  }
  const isCitedFile = source.path === file || (citation === "right" && quotation.cited !== undefined);
  // A tick with no file beside it would be read as a tick for whichever file the user has in mind.
  const where = [!isCitedFile && baseName(source.path), source.place].filter(Boolean).join(", ") || "Found";
  return (
    <button
      type="button"
      className={isSound ? "check" : "check aside"}
      title={`Quotation ${verdict}. Click to see it there.`}
      onClick={() => showBeside({ kind: "document", path: source.path, quotation })}
    >
      <Icon name={isSound ? "check" : "alert"} />
      <span className="unseen">Quotation {verdict}: </span>
      {citation === "wrong" && "Wrongly cited: found in "}
      {source.within && citation !== "wrong" ? NOT_LIVE_WORDING[source.within] : where}
    </button>
  );
}
