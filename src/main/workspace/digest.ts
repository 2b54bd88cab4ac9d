import { createHash } from 'node:crypto'

/** SHA-256 in hex. Each part goes in with its length, so that no two lists of parts read the same. */
export function digest(...parts: (string | Buffer)[]): string {
  const hash = createHash('sha256')
  for (const part of parts) hash.update(`${Buffer.byteLength(part)}:`).update(part)
  return hash.digest('hex')
}
