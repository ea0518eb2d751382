import { setFlagsFromString } from "node:v8";

/** No WebAssembly module has a function with this index. */
const NO_FUNCTION = 2 ** 31 - 1;

let running = 0;

/**
 * Runs `start` with two savings on the WebAssembly that it uses. V8 never optimises a function that first runs
 * meanwhile, which for PostgreSQL's parser alone takes 600 MiB and seconds of work. And it validates each function when
 * that first runs, not all of a module as it loads.
 *
 * The flags hold for the whole process, so they are lifted afterwards, and the PDF, OCR and redline engines are
 * optimised as usual. Import modules beforehand: Node cannot use its cache of its own code while a flag is changed.
 */
export async function quickStart<T>(start: () => Promise<T>): Promise<T> {
  if (running++ === 0) setFlagsFromString(`--wasm-tier-up-filter=${NO_FUNCTION} --wasm-lazy-validation`);
  try {
    return await start();
  } finally {
    if (--running === 0) setFlagsFromString("--wasm-tier-up-filter=-1 --no-wasm-lazy-validation");
  }
}
