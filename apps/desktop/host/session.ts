import {
  type Agent,
  type DeviceOptions,
  inspectVault,
  openAgent,
  type Problem,
  passphraseFrom,
  problemOf,
  setVaultAside,
} from "@junior-sealed/agent";
import { hasCode, JuniorError } from "@junior-sealed/protocol";
import { Changes } from "./changes.ts";
import type { DesktopOptions } from "./options.ts";
import { Questions } from "./questions.ts";
import { UnlockedApp } from "./unlocked-app.ts";

export const DEFAULT_IDLE_MINUTES = 15;
const IDLE_CHECK_MS = 5000;

export type Stage =
  | { name: "welcome"; revoked: boolean }
  | { name: "locked"; needsPassphrase: boolean; problem?: Problem }
  | { name: "ready"; firstRun: boolean };

export const lockedError = (): JuniorError =>
  new JuniorError("vault_locked", "Junior Sealed is locked. Unlock it first.");

/** Whether the app is set up and unlocked, and every move between those states. */
export class Session {
  readonly options: DesktopOptions;
  readonly changes = new Changes();
  readonly questions = new Questions();
  /** Resolves once the app has tried to unlock itself. */
  readonly started: Promise<void>;
  stage: Stage = { name: "locked", needsPassphrase: true };
  #app: UnlockedApp | undefined;
  /** Locked for idleness, and finishing their Turns out of sight. */
  readonly #finishing = new Set<UnlockedApp>();
  /** Kept only until the device has an account, since setting one up may take several tries. */
  #passphrase: string | undefined;
  #locks = 0;
  #closed = false;
  #startedAfresh = false;
  #idleMinutes = DEFAULT_IDLE_MINUTES;
  #lastUsed = Date.now();
  // By the clock rather than by one long timer, which would not count the time that a laptop sleeps.
  readonly #idleCheck = setInterval(() => this.#lockIfIdle(), IDLE_CHECK_MS).unref();

  constructor(options: DesktopOptions) {
    this.options = options;
    this.started = this.#start();
  }

  unlockedApp(): UnlockedApp {
    if (this.#app) return this.#app;
    throw lockedError();
  }

  async unlock(passphrase: string | undefined): Promise<void> {
    try {
      await this.#enter(openAgent, passphrase, false);
    } catch (error) {
      if (!hasCode(error, "not_set_up", "device_revoked")) throw error;
      this.#passphrase = passphrase;
      this.#show({ name: "welcome", revoked: hasCode(error, "device_revoked") });
    }
  }

  /** Gives this device an account by `enrol`. Rejects with `vault_locked` when that needs a passphrase. */
  setUp(enrol: (device: DeviceOptions) => Promise<Agent>, passphrase: string | undefined): Promise<void> {
    if (this.#app) throw new JuniorError("already_set_up", "This computer is already set up.");
    const lostVault = this.#startedAfresh || (this.stage.name === "welcome" && this.stage.revoked);
    async function enrolAndAsk(device: DeviceOptions): Promise<Agent> {
      const agent = await enrol(device);
      // The choice of model went with the old vault, and the team's model must not take its place unasked.
      if (lostVault) await agent.changePreferences({ modelUnchosen: true });
      return agent;
    }
    return this.#enter(enrolAndAsk, passphrase ?? this.#passphrase, true);
  }

  /** For an account that the server has lost. That is only the server's word, so the old vault is kept, beside the new. */
  async startAfresh(): Promise<void> {
    await this.lock();
    await setVaultAside(this.options.home);
    this.#startedAfresh = true;
    this.#show(this.#lockedStage());
  }

  finishFirstRun(): void {
    if (this.#app) this.#show({ name: "ready", firstRun: false });
  }

  /** The user did something. */
  touch(): void {
    this.#lockIfIdle();
    this.#lastUsed = Date.now();
  }

  lockAfter(minutes = DEFAULT_IDLE_MINUTES): void {
    this.#idleMinutes = minutes;
  }

  async lock(): Promise<void> {
    this.#locks++;
    this.#leave();
    await Promise.all([...this.#finishing].map((app) => app.close()));
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#idleCheck);
    await this.lock();
    await this.started;
  }

  /** A verified revocation has erased the vault, so nothing may stay on the screen. */
  async noticeFailure(error: unknown): Promise<void> {
    if (hasCode(error, "device_revoked") && this.#lockedStage().name === "welcome") await this.lock();
  }

  async #start(): Promise<void> {
    try {
      await this.unlock(passphraseFrom(this.options.env));
    } catch (error) {
      const stage = this.#lockedStage();
      const expected = stage.name !== "locked" || hasCode(error, "vault_locked");
      this.#show(expected ? stage : { ...stage, problem: problemOf(error) });
    }
  }

  async #enter(
    open: (device: DeviceOptions) => Promise<Agent>,
    passphrase: string | undefined,
    firstRun: boolean,
  ): Promise<void> {
    const { home, env, embedded, shell } = this.options;
    const locks = this.#locks;
    const agent = await open({ home, env, embedded, passphrase });
    const { idleLockMinutes } = await agent.preferences();
    // A lock that came meanwhile wins, and so does a window that got in first.
    if (this.#app || this.#closed || locks !== this.#locks) {
      await agent.close();
      if (!this.#app) this.#show(this.#lockedStage());
      return;
    }
    this.#passphrase = undefined;
    this.#lastUsed = Date.now();
    this.#app = new UnlockedApp(agent, (kind) => shell?.notify?.(kind));
    this.lockAfter(idleLockMinutes);
    this.#show({ name: "ready", firstRun });
  }

  #lockIfIdle(): void {
    if (this.#idleMinutes > 0 && Date.now() - this.#lastUsed >= this.#idleMinutes * 60_000) this.#leave();
  }

  /** Shuts the page out at once. The keys go when the running Turns have ended. */
  #leave(): void {
    const app = this.#app;
    if (!app) return;
    this.#app = undefined;
    this.#finishing.add(app);
    this.#show(this.#lockedStage());
    void app.leave().finally(() => this.#finishing.delete(app));
  }

  #lockedStage(): Stage {
    try {
      const found = inspectVault(this.options.home);
      if (found === "none" || found === "revoked") return { name: "welcome", revoked: found === "revoked" };
      return { name: "locked", needsPassphrase: found === "passphrase" };
    } catch (error) {
      return { name: "locked", needsPassphrase: false, problem: problemOf(error) };
    }
  }

  #show(stage: Stage): void {
    this.stage = stage;
    this.changes.announce();
  }
}
