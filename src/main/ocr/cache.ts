// What has been read from each scan, in a folder named by the scan's hash. All of it can be read again.
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { orMissing } from '../workspace/files.ts'
import { removeTree } from '../workspace/tree.ts'
import { readingSchema, type Look, type Reading } from './messages.ts'
import { ocrFolder } from './weights.ts'

/** Raise it with any change to how a page is read. */
const METHOD = 2

const cacheFolder = (home: string): string => path.join(ocrFolder(home), 'text')

export const cacheFile = (home: string, hash: string, weights: string, look: Look, page: number): string =>
  path.join(cacheFolder(home), hash, `${METHOD}-${weights}-${look}-${page}.json`)

/** A file that is damaged or half written is as good as none. */
export const recall = (file: string): Promise<Reading | undefined> =>
  readFile(file, 'utf8')
    .then((text) => readingSchema.parse(JSON.parse(text)))
    .catch(() => undefined)

/** A reading that cannot be kept is still good. */
export const keep = (file: string, reading: Reading): Promise<void> =>
  mkdir(path.dirname(file), { recursive: true })
    .then(() => writeFile(file, JSON.stringify(reading)))
    .catch(() => undefined)

/** The text of a scan must not outlast the runs that keep the scan itself. */
export async function forgetScans(home: string, isKept: (hash: string) => boolean): Promise<void> {
  for (const hash of (await orMissing(readdir(cacheFolder(home)))) ?? [])
    if (!isKept(hash)) await removeTree(path.join(cacheFolder(home), hash))
}
