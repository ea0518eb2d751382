// Usage: PROMPT URL... Asks each URL in every provider's format, then prints the replies and the clients loaded on
// the way as one JSON value. It is a process of its own, so that a test sees all else that gets printed.
import { registerHooks } from "node:module";
import { type ModelReply, providerSchema } from "@junior-sealed/protocol";

const [prompt = "", ...urls] = process.argv.slice(2);
const replies: ModelReply[] = [];
const loaded = [new Set<string>()];

registerHooks({
  resolve(specifier, context, next) {
    if (/^(ai$|google-auth|@ai-sdk\/(?!provider))/.test(specifier))
      loaded.at(-1)?.add(specifier.replace("@ai-sdk/", ""));
    return next(specifier, context);
  },
});
const { createDirectModel } = await import("../index.ts");

for (const provider of providerSchema.options) {
  loaded.push(new Set());
  for (const url of urls) {
    const model = createDirectModel({ provider, model: "unknown/model", url }, { firstWaitMs: 1 });
    replies.push(await model.reply({ system: prompt, messages: [{ role: "user", text: prompt }], tools: [] }));
  }
}
console.log(JSON.stringify({ replies, loaded: loaded.map((names) => [...names]) }));
