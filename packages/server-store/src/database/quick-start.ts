import { setFlagsFromString } from "node:v8";

/** No WebAssembly module has a function with this index. */
const NO_FUNCTION = 2 ** 31 - 1;

/** Each of V8's flags, as it is set while the database starts, and with its default. */
const FLAGS = [
  [`--wasm-tier-up-filter=${NO_FUNCTION}`, "--wasm-tier-up-filter=-1"],
  ["--wasm-lazy-validation", "--no-wasm-lazy-validation"],
  ["--max-optimized-bytecode-size=0", "--max-optimized-bytecode-size=61440"],
];

let running = 0;

/**
 * Runs `start` with three savings. V8 never optimises a WebAssembly function that first runs meanwhile, which for
 * PostgreSQL's parser alone takes 600 MiB and seconds of work. It validates each such function when that first runs,
 * not all of a module as it loads. And it puts off optimising JavaScript, since PGlite's loader runs only once.
 *
 * The flags hold for the whole process, so they are lifted afterwards, and the PDF, OCR and redline engines are
 * optimised as usual. Import modules beforehand: Node cannot use its cache of its own code while a flag is changed.
 */
export async function quickStart<T>(start: () => Promise<T>): Promise<T> {
  if (running++ === 0) setFlagsFromString(FLAGS.map(([starting]) => starting).join(" "));
  try {
    return await start();
  } finally {
    if (--running === 0) setFlagsFromString(FLAGS.map(([, usual]) => usual).join(" "));
  }
}
