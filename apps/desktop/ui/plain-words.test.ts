import { JuniorError, remedySchema, SERVER_ERRORS, serverError } from "@junior-sealed/protocol";
import { expect, test } from "vitest";
import { plainWords, roughly } from "./plain-words.ts";

test("no refusal from the server, and no remedy, sends a lawyer to a terminal", () => {
  const kinds = remedySchema.unwrap().unwrap().shape.kind.options;
  const errors = [
    ...Object.keys(SERVER_ERRORS).map(serverError),
    ...kinds.map((kind) => new JuniorError("internal", "It failed.", kind)),
  ];
  for (const error of errors) expect(plainWords(error)).toMatch(/^(?!.*(?:junior-sealed|[A-Z]_[A-Z]|--))[A-Z].*\.$/);
});

test("the terminal and the app word one remedy differently, and neither rewrites the cause", () => {
  const error = new JuniorError("folder_not_found", "It is no longer at /JUNIOR_HOME.", "choose-moved-folder");
  expect(error.message).toBe(
    "It is no longer at /JUNIOR_HOME. Attach it again where it is now, with --folder or in the app.",
  );
  expect(plainWords(error)).toBe("It is no longer at /JUNIOR_HOME. Choose it again where it is now.");
});

test("an error from an earlier or a later version is shown by its message", () => {
  const message = "It failed. Try again.";
  for (const stored of [undefined, { kind: "not-invented-yet", cause: "It failed." }])
    expect(plainWords({ message, remedy: remedySchema.parse(stored) })).toBe(message);
});

test("time left is rounded to its largest unit", () => {
  expect([14 * 86_400 - 5, 86_400 - 5, 7200, 61, -3].map(roughly)).toEqual([
    "14 days",
    "1 day",
    "2 hours",
    "1 minute",
    "1 second",
  ]);
});
