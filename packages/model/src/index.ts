export { createDirectModel } from "./direct-model.ts";
export type { Model, ReplyOptions } from "./model.ts";
export { createRelayModel, type RelayModelOptions } from "./relay-model.ts";
export { type RelayResponseOptions, relayResponse } from "./relay-response.ts";
export {
  type ModelSettings,
  modelSettingsFromEnv,
  modelSettingsFromForm,
  noModelError,
  parseModelName,
} from "./settings.ts";
