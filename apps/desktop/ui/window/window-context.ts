import type { Policy } from "@junior-sealed/protocol";
import { createContext, use } from "react";
import type { Result } from "../calls/call.ts";
import { goesSoon } from "../plain-words.ts";

export const SETTINGS_PAGES = ["General", "Model", "Devices", "Retention"] as const;
export type SettingsPage = (typeof SETTINGS_PAGES)[number];

export type Listed = Result<"list">[number];

export const listedGoesSoon = (row: Listed): boolean =>
  goesSoon(row, Number(row.expiresAt) - Number(row.lastActivityAt));

/** What the main window offers to everything in it. It goes, with all its text, when the app locks. */
export interface WindowState {
  conversations: Listed[];
  policy?: Policy;
  model?: Result<"model">;
  sandbox?: Result<"sandbox">;
  /** The server has been asked, and has been silent for a while. */
  isSlow: boolean;
  offline: boolean;
  revocations: Result<"revocations">;
  /** Without an id, the start page. `seq` is the message to scroll to. */
  show(id?: string, seq?: number): void;
  relist(): void;
  showSidebar(): void;
  showSettings(page: SettingsPage): void;
  /** Asks the user for a folder, and gives it to `use`. */
  chooseFolder(use: (path: string) => Promise<unknown>): Promise<void>;
}

export const WindowContext = createContext<WindowState | undefined>(undefined);

export const useWindow = (): WindowState => use(WindowContext) as WindowState;
