// Outlook's packing of an RTF body: [MS-OXRTFCP]. The format fixes the words that its dictionary starts with.
const PRESET =
  "{\\rtf1\\ansi\\mac\\deff0\\deftab720{\\fonttbl;}{\\f0\\fnil \\froman \\fswiss \\fmodern \\fscript \\fdecor " +
  "MS Sans SerifSymbolArialTimes New RomanCourier{\\colortbl\\red0\\green0\\blue0\r\n" +
  "\\par \\pard\\plain\\f0\\fs20\\b\\i\\u\\tab\\tx";
const HEADER_BYTES = 16;
const WINDOW = 4096;
/** Two bytes and a bit stand for at most 17. */
const MAX_RATIO = 9;

export function unpackRtf(packed: Buffer): Buffer {
  if (packed.toString("latin1", 8, 12) === "MELA") return packed.subarray(HEADER_BYTES);
  const window = Buffer.alloc(WINDOW);
  let head = window.write(PRESET, "latin1");
  const out = Buffer.alloc(Math.min(packed.readUInt32LE(4), MAX_RATIO * packed.length));
  let length = 0;
  const put = (byte: number): void => {
    out[length++] = byte;
    window[head] = byte;
    head = (head + 1) % WINDOW;
  };
  for (let at = HEADER_BYTES; length < out.length; ) {
    const flags = packed.readUInt8(at++);
    for (let bit = 0; bit < 8 && length < out.length; bit++) {
      if (!(flags & (1 << bit))) {
        put(packed.readUInt8(at++));
        continue;
      }
      const reference = packed.readUInt16BE(at);
      at += 2;
      const from = reference >> 4;
      if (from === head) return out.subarray(0, length);
      for (let step = 0; step < (reference & 15) + 2; step++) put(window.readUInt8((from + step) % WINDOW));
    }
  }
  return out;
}
