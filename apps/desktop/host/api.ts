import { conversations } from "./procedures/conversations.ts";
import { devices } from "./procedures/devices.ts";
import { documents } from "./procedures/documents.ts";
import { folders } from "./procedures/folders.ts";
import { library } from "./procedures/library.ts";
import { markup } from "./procedures/markup.ts";
import { session } from "./procedures/session.ts";
import { settings } from "./procedures/settings.ts";
import { turns } from "./procedures/turns.ts";
import { unsealed } from "./procedures/unsealed.ts";

/** Every procedure, served at `POST /api/NAME`. The UI imports this type, and none of the host's code. */
export const api = {
  ...session,
  ...settings,
  ...devices,
  ...conversations,
  ...turns,
  ...folders,
  ...library,
  ...documents,
  ...markup,
  ...unsealed,
};

export type Api = typeof api;
