import fs from 'node:fs';

/** An MP4 file is a row of boxes that each start with their size. Ours end with the footage. */
function endsWithFootage(bytes: Buffer): boolean {
  for (let at = 0, size = 8; size >= 8 && at + 8 <= bytes.length; at += size) {
    size = bytes.readUInt32BE(at);
    if (bytes.toString('latin1', at + 4, at + 8) === 'mdat') return at + size === bytes.length;
  }
  return false;
}

/**
 * Whether a JPEG or MP4 file that was stored without a hash ends as it should. It is undefined for any other content.
 * This finds a file that was cut short, but not a changed byte.
 */
export function isWhole(file: string): boolean | undefined {
  const bytes = fs.readFileSync(file);
  if (bytes.toString('hex', 0, 2) === 'ffd8') return bytes.subarray(-2).toString('hex') === 'ffd9';
  return bytes.toString('latin1', 4, 8) === 'ftyp' ? endsWithFootage(bytes) : undefined;
}
