const SIGNATURES = { png: ["\x89PNG\r\n"], jpeg: ["\xff\xd8\xff"], tiff: ["II*\0", "MM\0*"] };

export type PictureKind = keyof typeof SIGNATURES;

/** Undefined for a file that is no picture, or one of a kind that is not read. */
export function pictureKindOf(bytes: Uint8Array): PictureKind | undefined {
  const head = String.fromCharCode(...bytes.subarray(0, 8));
  return (Object.keys(SIGNATURES) as PictureKind[]).find((kind) =>
    SIGNATURES[kind].some((start) => head.startsWith(start)),
  );
}
