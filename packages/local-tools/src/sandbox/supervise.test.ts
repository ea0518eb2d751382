import * as fc from "fast-check";
import { expect, test } from "vitest";
import { BoundedOutput } from "./supervise.ts";

function collect(text: string, chunkSize: number): ReturnType<BoundedOutput["read"]> {
  const bytes = Buffer.from(text);
  const output = new BoundedOutput();
  for (let at = 0; at < bytes.length; at += chunkSize) output.add(bytes.subarray(at, at + chunkSize));
  return output.read();
}

test("output is kept whole, or as its true start and end with no broken character, however it arrives", async () => {
  const unit = fc.string({ unit: fc.constantFrom("a", "§", "“", "𝄞", "\n"), minLength: 1, maxLength: 7 });
  const property = fc.property(unit, fc.nat(12_000), fc.integer({ min: 500, max: 70_000 }), (piece, count, size) => {
    const text = piece.repeat(count);
    const { output, truncated } = collect(text, size);
    expect(truncated).toBe(Buffer.byteLength(text) > 30_000);
    if (!truncated) return output === text;
    const [start = "", end = ""] = output.split(/\n\[about \d+ bytes of output left out\]\n/);
    for (const part of [start, end]) expect(Math.abs(Buffer.byteLength(part) - 14_998)).toBeLessThanOrEqual(2);
    return text.startsWith(start) && text.endsWith(end);
  });
  await fc.assert(property, { seed: 4, numRuns: 200 });
});

test("output is cut only past 30,000 bytes", () => {
  expect(collect("a".repeat(30_000), 999).truncated).toBe(false);
  expect(collect("a".repeat(30_001), 999).truncated).toBe(true);
});
