// PDFium, as WebAssembly from the installed package. This build has no script engine, and is given no files or network.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { init, type Methods } from "@embedpdf/pdfium";
import { bomb, damaged, passwordProtected } from "../errors.ts";

const MAX_HEAP_BYTES = 768 * 1024 * 1024;
/** WebAssembly never gives memory back, so an engine that has grown past this is not used for another file. */
const KEPT_HEAP_BYTES = 160 * 1024 * 1024;
const SCRATCH_BYTES = 256;
/** FPDF_ERR_PASSWORD and FPDF_ERR_SECURITY. */
const LOCKED = [4, 5];

/** PDFium's C functions, called directly: the package's wrappers cost more than most of the calls. */
export type Api = Record<keyof Methods | "malloc" | "free", (...values: number[]) => number>;

/** One PDFium with its memory. A handle or a pointer is a number, and zero means none. */
export class Engine {
  readonly api: Api;
  /** Room for a call's results, to be read before the next call. */
  readonly out: number;
  readonly #memory: WebAssembly.Memory;
  readonly #names = new Map<string, number>();
  #view: DataView;

  constructor(exports: WebAssembly.Exports) {
    this.api = { ...exports } as unknown as Api;
    this.#memory = exports.memory as WebAssembly.Memory;
    this.#view = new DataView(this.#memory.buffer);
    this.api.PDFiumExt_Init();
    this.out = this.api.malloc(SCRATCH_BYTES);
  }

  /** The engine's memory. A view is valid only until the next call, which may make the memory grow. */
  get view(): DataView {
    if (this.#view.buffer.byteLength === 0) this.#view = new DataView(this.#memory.buffer);
    return this.#view;
  }

  bytes(pointer: number, length: number): Buffer {
    return Buffer.from(this.#memory.buffer, pointer, length);
  }

  /** The float at this place among the results. */
  float(index: number): number {
    return this.view.getFloat32(this.out + 4 * index, true);
  }

  integer(index: number): number {
    return this.view.getUint32(this.out + 4 * index, true);
  }

  /** A pointer to these floats, to pass a rectangle or a matrix. */
  floats(values: number[]): number {
    for (const [index, value] of values.entries()) this.view.setFloat32(this.out + 4 * index, value, true);
    return this.out;
  }

  /** A pointer to a dictionary key. It is never freed, so it is for constants only. */
  key(name: string): number {
    const pointer = this.#names.get(name) ?? this.copyIn(Buffer.from(`${name}\0`));
    this.#names.set(name, pointer);
    return pointer;
  }

  /** The caller frees the copy. */
  copyIn(bytes: Uint8Array): number {
    const pointer = this.allocate(bytes.length);
    this.bytes(pointer, bytes.length).set(bytes);
    return pointer;
  }

  allocate(length: number): number {
    const pointer = this.api.malloc(length);
    if (!pointer) throw new OutOfMemory();
    return pointer;
  }

  /** Lends `use` a copy of the bytes, or of the text as UTF-16. */
  lend<T>(data: Uint8Array | string, use: (pointer: number) => T): T {
    const pointer = this.copyIn(typeof data === "string" ? Buffer.from(`${data}\0`, "utf16le") : data);
    const result = use(pointer);
    this.api.free(pointer);
    return result;
  }

  /** What a function gives that returns the length it needs, and fills a buffer that is long enough. */
  fetch(fill: (buffer: number, length: number) => number): Buffer {
    const length = fill(0, 0);
    if (length <= 0) return Buffer.alloc(0);
    const pointer = this.allocate(length);
    fill(pointer, length);
    const copy = Buffer.from(this.bytes(pointer, length));
    this.api.free(pointer);
    return copy;
  }

  text(fill: (buffer: number, length: number) => number): string {
    return this.fetch(fill).toString("utf16le").replace(/\0$/, "");
  }
}

/** An open PDF. */
export interface Pdf {
  engine: Engine;
  api: Api;
  document: number;
  pageCount: number;
}

class OutOfMemory extends Error {}

let compiled: Promise<WebAssembly.Module> | undefined;
let idle: Engine | undefined;

async function startEngine(): Promise<Engine> {
  const path = createRequire(import.meta.url).resolve("@embedpdf/pdfium/pdfium.wasm");
  compiled ??= WebAssembly.compile(readFileSync(path));
  const module = await compiled;
  let exports: WebAssembly.Exports = {};
  // With `instantiateWasm` the package has no cause to look for its code, on disk or on the network.
  const instantiateWasm = (imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void) => {
    const env = imports.env as { emscripten_resize_heap: (size: number) => boolean };
    const grow = env.emscripten_resize_heap;
    env.emscripten_resize_heap = (size) => {
      if (size >>> 0 > MAX_HEAP_BYTES) throw new OutOfMemory();
      return grow(size);
    };
    const instance = new WebAssembly.Instance(module, imports);
    exports = instance.exports;
    receive(instance);
    return exports;
  };
  await init({ instantiateWasm, print: () => {}, printErr: () => {} } as Parameters<typeof init>[0]);
  return new Engine(exports);
}

/** Lends `use` an engine of its own. One that has failed may be in any state, and is dropped. */
export async function withEngine<T>(name: string, use: (engine: Engine) => T | Promise<T>): Promise<T> {
  const kept = idle;
  idle = undefined;
  const engine = kept ?? (await startEngine());
  try {
    const result = await use(engine);
    if (engine.view.byteLength <= KEPT_HEAP_BYTES) idle = engine;
    return result;
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw damaged(name, "its structure is broken");
    throw error instanceof OutOfMemory ? bomb(name) : error;
  }
}

/** Opens a PDF and lends it to `use`. Pages are parsed only when they are loaded. */
export function withPdf<T>(bytes: Uint8Array, name: string, use: (pdf: Pdf) => T | Promise<T>): Promise<T> {
  return withEngine(name, async (engine) => {
    const { api } = engine;
    const file = engine.copyIn(bytes);
    const document = api.FPDF_LoadMemDocument(file, bytes.length, 0);
    if (!document) {
      const isLocked = LOCKED.includes(api.FPDF_GetLastError());
      throw isLocked ? passwordProtected(name, "a PDF editor") : damaged(name, "its structure is broken");
    }
    const result = await use({ engine, api, document, pageCount: api.FPDF_GetPageCount(document) });
    api.FPDF_CloseDocument(document);
    api.free(file);
    return result;
  });
}

/** The whole document written afresh, with none of its earlier saved versions. */
export function savePdf({ engine, api, document }: Omit<Pdf, "pageCount">): Buffer {
  const writer = api.PDFiumExt_OpenFileWriter();
  if (!api.PDFiumExt_SaveAsCopy(document, writer)) throw new WebAssembly.RuntimeError("The PDF was not written");
  const size = api.PDFiumExt_GetFileWriterSize(writer);
  const bytes = engine.fetch((buffer) => (buffer ? api.PDFiumExt_GetFileWriterData(writer, buffer, size) : size));
  api.PDFiumExt_CloseFileWriter(writer);
  return bytes;
}
