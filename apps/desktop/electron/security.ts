// Every security setting of the shell, as plain data. `confine.ts` applies it, and electron-builder sets the fuses.
import type { CustomScheme, WebPreferences } from "electron";
import type { Configuration } from "electron-builder";

/** The app's own address. Only the window's session can reach it: there is no port. */
export const APP_ORIGIN = "junior://app";

export const SCHEME = {
  scheme: "junior",
  privileges: {
    standard: true,
    secure: true,
    supportFetchAPI: true,
    stream: true,
    corsEnabled: false,
    bypassCSP: false,
    allowServiceWorkers: false,
    codeCache: false,
  },
} as const satisfies CustomScheme;

/** With no `persist:` prefix, a partition lives in memory. */
export const SESSION = { partition: "junior-sealed", cache: false } as const;

/** There is no preload script, and so no IPC. */
export const WEB_PREFERENCES = {
  partition: SESSION.partition,
  sandbox: true,
  contextIsolation: true,
  nodeIntegration: false,
  nodeIntegrationInWorker: false,
  nodeIntegrationInSubFrames: false,
  webSecurity: true,
  allowRunningInsecureContent: false,
  experimentalFeatures: false,
  webviewTag: false,
  plugins: false,
  webgl: false,
  enableWebSQL: false,
  navigateOnDragDrop: false,
  devTools: false,
  spellcheck: false,
  v8CacheOptions: "none",
} as const satisfies WebPreferences;

/** Copy buttons write to the clipboard. Reading it is denied, like all else. */
export const GRANTED_PERMISSIONS: readonly string[] = ["clipboard-sanitized-write"];

/** The kinds of link that may go to the system's browser or mail program. Other schemes can start programs. */
const LINK_PROTOCOLS: readonly string[] = ["https:", "http:", "mailto:"];

/** A crash dump holds the memory of the process, and so document text. The shell never starts `crashReporter` either. */
export const SWITCHES = [
  "disable-breakpad",
  "disable-http-cache",
  "disable-background-networking",
  "no-pings",
] as const;

export const FUSES = {
  runAsNode: false,
  enableNodeOptionsEnvironmentVariable: false,
  enableNodeCliInspectArguments: false,
  enableEmbeddedAsarIntegrityValidation: true,
  onlyLoadAppFromAsar: true,
  enableCookieEncryption: true,
  grantFileProtocolExtraPrivileges: false,
  loadBrowserProcessSpecificV8Snapshot: false,
} as const satisfies Configuration["electronFuses"];

/** Node gives every URL of a private scheme the origin "null", so the text is compared. Chromium has normalised it. */
export function isAppUrl(url: string): boolean {
  return url === APP_ORIGIN || url.startsWith(`${APP_ORIGIN}/`);
}

export function isSafeLink(url: string): boolean {
  return URL.canParse(url) && LINK_PROTOCOLS.includes(new URL(url).protocol);
}
