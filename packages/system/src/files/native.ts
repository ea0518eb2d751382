// Calls to Windows and macOS for which Node has no function. Linux needs none, so the library is loaded on first use.
import { createRequire } from "node:module";
import type Koffi from "koffi";

export const MACOS_LIBRARY = "/usr/lib/libSystem.B.dylib";

const koffi = (): typeof Koffi => createRequire(import.meta.url)("koffi");

/** A system function, by its C prototype. */
export function nativeFunction<Result = number>(library: string, prototype: string): (...args: unknown[]) => Result {
  let declared: ((...args: unknown[]) => Result) | undefined;
  return (...args) => {
    declared ??= koffi().load(library).func(prototype);
    return declared(...args);
  };
}

/** The C error of the last call. */
export const errno = (): number => koffi().errno();
