// The zip file that an .xlsx or .docx is, and the links between its parts.
import path from 'node:path'
import { Uint8ArrayReader, Uint8ArrayWriter, ZipReader, type FileEntry } from '@zip.js/zip.js'
import { formatBytes } from '../../shared/text/format.ts'
import { MAX_ARCHIVE_ENTRIES, MAX_UNPACKED_BYTES } from './limits.ts'
import { Unreadable } from './messages.ts'
import { elementsOf } from './xml.ts'

export interface Link {
  id: string
  /** The last word of its type, such as `worksheet`. */
  type: string
  part: string
  /** As it is written: the address of a link that leaves the file. */
  target: string
}

export interface Archive {
  has(part: string): boolean
  read(part: string): Promise<Uint8Array>
  /** The links of `''` are those of the whole file. */
  linksOf(part: string): Promise<Link[]>
}

export const partNameOf = ({ filename }: { filename: string }): string =>
  filename.replaceAll('\\', '/').toLowerCase()

export const linksPartOf = (part: string): string =>
  path.posix.join(path.posix.dirname(part), '_rels', `${path.posix.basename(part)}.rels`)

export async function openArchive(bytes: Uint8Array): Promise<Archive> {
  const zip = new ZipReader(new Uint8ArrayReader(new Uint8Array(bytes)), {
    useWebWorkers: false,
    checkSignature: true,
  })
  const entries = new Map<string, FileEntry>()
  let count = 0
  for await (const entry of zip.getEntriesGenerator()) {
    if (++count > MAX_ARCHIVE_ENTRIES) throw new Unreadable(`it holds over ${MAX_ARCHIVE_ENTRIES} files`)
    if (!entry.directory) entries.set(partNameOf(entry), entry)
  }
  let unpacked = 0

  async function read(part: string): Promise<Uint8Array> {
    const entry = entries.get(part)
    if (!entry) throw new Error(`${part} is missing`)
    // The library stops at an entry that turns out larger than it says.
    unpacked += entry.uncompressedSize
    if (unpacked > MAX_UNPACKED_BYTES)
      throw new Unreadable(`it unpacks to over ${formatBytes(MAX_UNPACKED_BYTES)}`)
    return entry.getData(new Uint8ArrayWriter())
  }

  async function linksOf(part: string): Promise<Link[]> {
    const list = linksPartOf(part)
    if (!entries.has(list)) return []
    return Array.from(elementsOf(await read(list), 'Relationship'), ({ attributes }) => ({
      id: attributes.Id ?? '',
      type: path.posix.basename(attributes.Type ?? ''),
      target: attributes.Target ?? '',
      part: path.posix
        .resolve('/', path.posix.dirname(part), attributes.Target ?? '')
        .slice(1)
        .toLowerCase(),
    }))
  }

  return { has: (part) => entries.has(part), read, linksOf }
}
