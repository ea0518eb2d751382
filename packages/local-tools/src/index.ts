export { commandRule, ruleAllows } from "./changes/index.ts";
export { checkFolder } from "./folder/check-folder.ts";
export { extractFile } from "./reading/extract-file.ts";
export { openSandbox, type Sandbox } from "./sandbox/index.ts";
export { installedPrograms } from "./sandbox/installed-programs.ts";
export { createToolbox, toolDefinitions } from "./toolbox.ts";
export type * from "./toolbox-api.ts";
