import {
  type Agent,
  inspectVault,
  type ModelDescription,
  type Preferences,
  type Problem,
  problemOf,
  runTrial,
  savedModelSchema,
  type TrialStep,
} from "@junior-sealed/agent";
import { JuniorError } from "@junior-sealed/protocol";
import { z } from "zod";
import { nothing, type UnlockedCall, unlocked } from "../procedure.ts";
import { DEFAULT_IDLE_MINUTES } from "../session.ts";
import { checkNewPassphrase } from "./session.ts";

/** Null is the team's model, or none. */
const modelChoice = z.object({ model: savedModelSchema.nullable() });
type ModelChoice = z.output<typeof modelChoice>;

const providerOf = (name: string): string | undefined => name.split("/")[0];

/** The page never gets a saved key, so a blank one means "as before". It is never sent to a new address. */
async function withSavedKey(agent: Agent, { model }: ModelChoice): Promise<Preferences> {
  if (!model) return { model: undefined };
  const saved = (await agent.preferences()).model;
  const samePlace = saved && providerOf(saved.name) === providerOf(model.name) && saved.url === model.url;
  return { model: { ...model, key: model.key || (samePlace ? saved.key : undefined) } };
}

function modelOrProblem(agent: Agent): Promise<ModelDescription | { problem: Problem }> {
  return agent.model().catch((error) => ({ problem: problemOf(error) }));
}

export const settings = {
  /** Needs no server. */
  settings: unlocked(nothing, async (_, { agent, session }) => {
    const {
      model,
      modelUnchosen = false,
      author = "",
      idleLockMinutes = DEFAULT_IDLE_MINUTES,
    } = await agent.preferences();
    const { env, home } = session.options;
    return {
      ...agent.identity(),
      author,
      idleLockMinutes,
      hasPassphrase: inspectVault(home) === "passphrase",
      modelUnchosen,
      modelIsFixed: Boolean(env.JUNIOR_MODEL),
      savedModel: model && {
        name: model.name,
        url: model.url,
        contextWindow: model.contextWindow,
        hasKey: Boolean(model.key),
      },
    };
  }),

  policy: unlocked(nothing, (_, { agent }) => agent.policy()),

  model: unlocked(nothing, (_, { agent }) => modelOrProblem(agent)),

  sandbox: unlocked(nothing, (_, { agent }) => agent.sandbox()),

  /** Who would see the text. It sends nothing, so any key will do. */
  describeModel: unlocked(modelChoice, ({ model }, { agent }) =>
    agent.model({ preferences: { model: model ? { ...model, key: "unused" } : undefined } }),
  ),

  testModel: unlocked(modelChoice, async (choice, { agent, signal }) =>
    agent.model({ test: true, signal, preferences: await withSavedKey(agent, choice) }),
  ),

  runTrial: unlocked(nothing, (_, { agent, signal, emit }: UnlockedCall<TrialStep>) =>
    runTrial(agent, { signal, onStep: emit }),
  ),

  saveModel: unlocked(modelChoice, async (choice, { agent }) => {
    const preferences = await withSavedKey(agent, choice);
    if (preferences.model) await agent.model({ preferences });
    await agent.changePreferences({ ...preferences, modelUnchosen: undefined });
  }),

  savePreferences: unlocked(
    z.object({ author: z.string().max(200).optional(), idleLockMinutes: z.int().min(0).max(1440).optional() }),
    async (change, { agent, app, session }) => {
      await agent.changePreferences(change);
      app.settingsVersion++;
      app.changes.announce();
      if (change.idleLockMinutes !== undefined) session.lockAfter(change.idleLockMinutes);
    },
  ),

  changePassphrase: unlocked(
    z.object({ passphrase: z.string(), current: z.string().default("") }),
    async ({ passphrase, current }, { agent, session }) => {
      checkNewPassphrase(passphrase);
      if (inspectVault(session.options.home) === "passphrase" && !(await agent.isPassphrase(current)))
        throw new JuniorError("invalid_arguments", "That is not your current passphrase, so nothing was changed.");
      await agent.changePassphrase(passphrase);
    },
  ),
};
