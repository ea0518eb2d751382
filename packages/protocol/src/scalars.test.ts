import { expect, test } from "vitest";
import { describeDuration, parseDuration } from "./scalars.ts";

test("a duration is a whole number and a unit, however it is spaced or cased", () => {
  expect(["90s", "15m", "12h", "7d", " 7 D\n"].map(parseDuration)).toEqual([90, 900, 43_200, 604_800, 604_800]);
});

test.for(["", "7", "d", "0s", "-1d", "1.5h", "1e3s", "2w", "5ms", "1h30m", "9999999999d"])(
  "%j is not guessed at",
  (text) => expect(parseDuration(text)).toBeUndefined(),
);

test("a duration is described exactly, in the largest unit that fits", () => {
  expect([0, 1, 90, 60, 5400, 90_000, 86_400, 1_209_600].map(describeDuration).join(", ")).toBe(
    "0 seconds, 1 second, 90 seconds, 1 minute, 90 minutes, 25 hours, 1 day, 14 days",
  );
});
