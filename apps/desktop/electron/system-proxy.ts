import type { SystemProxy } from "@junior-sealed/system/network";
import { session } from "electron";

/** Apart from the window's, which may reach nothing. With no `persist:` prefix it lives in memory. */
const PARTITION = "junior-sealed-network";

/** Chromium reads the system's proxy settings, runs its proxy script, and can sign in to a proxy as the user. */
export function systemProxy(): SystemProxy {
  const own = (): Electron.Session => session.fromPartition(PARTITION, { cache: false });
  return {
    resolve: (origin) => own().resolveProxy(origin),
    fetchSignedIn: (input, init) =>
      own().fetch(input instanceof URL ? input.href : input, { ...init, cache: "no-store", credentials: "include" }),
  };
}
