import { expect, test } from "vitest";
import { machine } from "../../../../test/support/product.ts";
import { mockModel } from "../../../../test/support/suite.ts";

test("a reply that was cut short is not printed again as if it were whole", async () => {
  const model = await mockModel(() => ({ text: "The cap is EUR 18", finish: "length" }));
  const device = await machine(model.env);
  const { conversationId, error } = (await device.run(["chat", "--json", "-p", "What is the cap?"])).json;
  const { stdout } = await device.run(["chat", "--conversation", conversationId]);
  expect(stdout).toContain(`The cap is EUR 18\n\n${error.message}`);
});
