import type { KeptReceipt } from "@junior-sealed/agent";
import type { ReactNode } from "react";
import { counted, dateTime, roughly } from "../plain-words.ts";

function reasonOf({ reason, retentionSeconds }: KeptReceipt): string {
  if (reason === "expired") return `It was not used for ${roughly(retentionSeconds)}`;
  return reason === "deleted" ? "One of your devices asked for it" : "The account was reset";
}

function backupsOf({ reach, erasedAt }: KeptReceipt): string {
  if (reach === null || reach === "none") return "A backup made earlier may still hold it, sealed";
  if (erasedAt === null) return "Not erased yet";
  const limit = reach === "since_rotation" ? ", except in backups from before your keys were changed" : "";
  return `Unrecoverable since ${dateTime(erasedAt)}${limit}`;
}

export function ReceiptCard({ receipt }: { receipt: KeptReceipt }): ReactNode {
  const facts = {
    Deleted: dateTime(receipt.time),
    Why: reasonOf(receipt),
    "Last used": dateTime(receipt.lastActivityAt),
    Removed: `${counted(receipt.head.seq + 1, "sealed record")}, and the keys`,
    Backups: backupsOf(receipt),
    Conversation: <code>{receipt.conversationId}</code>,
  };
  return (
    <figure className="receipt">
      <figcaption>Receipt, checked against the signed audit log</figcaption>
      <dl className="facts">
        {Object.entries(facts).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </figure>
  );
}
