/** The longer side of a PNG or JPEG in pixels, read from its header. */
export function longerSide(data: Buffer): number | undefined {
  if (data.length >= 24 && data.toString('latin1', 1, 4) === 'PNG') {
    return Math.max(data.readUInt32BE(16), data.readUInt32BE(20));
  }
  // A JPEG is a chain of segments, each a marker and a length. Markers C0 to C2 start the frame.
  for (let at = 2; at + 9 <= data.length && data[at] === 0xff; at += 2 + data.readUInt16BE(at + 2)) {
    const marker = data.readUInt8(at + 1);
    if (marker >= 0xc0 && marker <= 0xc2) return Math.max(data.readUInt16BE(at + 5), data.readUInt16BE(at + 7));
  }
  return undefined;
}
