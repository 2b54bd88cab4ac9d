// What a folder of weights holds.
import { existsSync } from 'node:fs'
import path from 'node:path'
import type { Look } from './messages.ts'

export interface Recogniser {
  network: string
  keys: string
}

export const DETECTOR = 'det.onnx'

/** The second is optional. It can be a slower and better one, since few scans need a second look. */
const RECOGNISERS: Record<Look, Recogniser> = {
  first: { network: 'rec.onnx', keys: 'keys.txt' },
  second: { network: 'rec2.onnx', keys: 'keys2.txt' },
}

export const recogniserIn = (folder: string, look: Look): Recogniser =>
  existsSync(path.join(folder, RECOGNISERS.second.network)) ? RECOGNISERS[look] : RECOGNISERS.first

export function filesIn(folder: string): string[] {
  const recognisers = new Set([RECOGNISERS.first, recogniserIn(folder, 'second')])
  return [DETECTOR, ...[...recognisers].flatMap(({ network, keys }) => [network, keys])]
}
