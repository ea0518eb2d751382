// Takes the place of the `electron` module, and records what the shell asks of it. It shows what the shell's own code
// does, and nothing of what Electron does in return: that is for the smoke test.
import { EventEmitter } from "node:events";
import { vi } from "vitest";

const emitter = <T extends object>(members: T): EventEmitter & T => Object.assign(new EventEmitter(), members);

/** Emits an event, and says whether a listener stopped it. */
export function isPrevented(target: EventEmitter, name: string, details: object = {}): boolean {
  const preventDefault = vi.fn();
  target.emit(name, { ...details, preventDefault });
  return preventDefault.mock.calls.length > 0;
}

export const ready = Promise.withResolvers<void>();

export const app = emitter({
  isPackaged: false,
  commandLine: { appendSwitch: vi.fn() },
  enableSandbox: vi.fn(),
  getPath: vi.fn(() => "Documents"),
  quit: vi.fn(),
  requestSingleInstanceLock: vi.fn(() => true),
  setAppUserModelId: vi.fn(),
  setName: vi.fn(),
  setPath: vi.fn(),
  whenReady: () => ready.promise,
});

export const windowSession = emitter({
  protocol: { handle: vi.fn() },
  webRequest: { onBeforeRequest: vi.fn() },
  setDevicePermissionHandler: vi.fn(),
  setPermissionCheckHandler: vi.fn(),
  setPermissionRequestHandler: vi.fn(),
  setSpellCheckerEnabled: vi.fn(),
  setSpellCheckerLanguages: vi.fn(),
});

export const networkSession = { resolveProxy: vi.fn(), fetch: vi.fn() };

export const session = {
  fromPartition: vi.fn((partition: string) => {
    if (partition.endsWith("network")) return networkSession;
    app.emit("session-created", windowSession);
    return windowSession;
  }),
};

export const windows: BrowserWindow[] = [];

export class BrowserWindow extends EventEmitter {
  readonly options: { webPreferences: object };
  readonly webContents = emitter({ setWindowOpenHandler: vi.fn(), setWebRTCIPHandlingPolicy: vi.fn() });
  readonly loadURL = vi.fn();
  readonly show = vi.fn();
  readonly isFocused = vi.fn(() => false);
  readonly isDestroyed = vi.fn(() => false);
  readonly isMinimized = vi.fn(() => false);

  constructor(options: BrowserWindow["options"]) {
    super();
    this.options = options;
    windows.push(this);
    app.emit("web-contents-created", {}, this.webContents);
  }
}

export const notifications: object[] = [];

export class Notification extends EventEmitter {
  static isSupported = (): boolean => true;
  readonly close = vi.fn();
  readonly show: () => void;

  constructor(options: object) {
    super();
    this.show = () => void notifications.push(options);
  }
}

export const dialog = { showErrorBox: vi.fn(), showOpenDialog: vi.fn(), showSaveDialog: vi.fn() };
export const Menu = { buildFromTemplate: (template: unknown): unknown => template, setApplicationMenu: vi.fn() };
export const nativeTheme = { shouldUseDarkColors: false };
export const powerMonitor = new EventEmitter();
export const protocol = { registerSchemesAsPrivileged: vi.fn() };
export const shell = { openExternal: vi.fn(), openPath: vi.fn(), showItemInFolder: vi.fn() };
