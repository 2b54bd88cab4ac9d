// The command moves to a newer Node by itself, but a library runs on its program's.
import zlib from 'node:zlib'
import { Refusal } from '../../shared/text/errors.ts'

const SAMPLE = Buffer.from('Snapshots are stored as Zstandard deltas, with their base as the dictionary.')

/** Some releases have Zstandard and silently ignore the option, so they cannot read a stored delta. */
function takesDictionary(): boolean {
  if (typeof zlib.zstdCompressSync !== 'function') return false
  return !zlib.zstdCompressSync(SAMPLE, { dictionary: SAMPLE }).equals(zlib.zstdCompressSync(SAMPLE))
}

export function refuseOldNode(): void {
  if (takesDictionary()) return
  throw new Refusal(
    `Nightdesk needs Node 22.19, or 24.6 or later, and this is ${process.versions.node}. Run your program on a newer Node.`,
  )
}
