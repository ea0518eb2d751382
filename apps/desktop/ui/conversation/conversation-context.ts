import type { Quotation } from "@junior-sealed/protocol";
import { createContext, use } from "react";
import type { ShownItem } from "../../host/shown-items.ts";

/** What the panel beside the chat shows. */
export type Beside =
  | { kind: "files" }
  | { kind: "document"; path: string; quotation?: Quotation; hit?: { start: number; end: number } }
  | { kind: "comparison"; original: string; revised: string };

/** It never changes while the Conversation is shown, so that a long transcript is not drawn again. */
export interface ConversationActions {
  id: string;
  showBeside(beside: Beside | undefined): void;
  showStored(item: ShownItem): void;
}

export const ConversationContext = createContext<ConversationActions | undefined>(undefined);

export const useConversation = (): ConversationActions => use(ConversationContext) as ConversationActions;
