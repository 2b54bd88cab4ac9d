// The parts of a workbook's zip file, as they are being changed. Those that are not keep their packed bytes.
import path from 'node:path'
import { constants, crc32, deflateRawSync } from 'node:zlib'
import { Uint8ArrayReader, Uint8ArrayWriter, ZipReader, ZipWriter } from '@zip.js/zip.js'
import { type Archive, linksPartOf, partNameOf } from '../archive.ts'
import { rawXml } from '../workbook/spans.ts'
import { type Element, updated } from './markup.ts'

const TYPES = '[content_types].xml'
const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
export const SHEET_TYPES = 'application/vnd.openxmlformats-officedocument.spreadsheetml'
const DEFLATE = 8
const FRESH_START = /(?=<(?:\w{1,20}:)?row r="(?:1|\d{0,5}[05]0)")/
/** The same edit gives the same bytes, whenever it is made. */
const NEW_ENTRY = {
  lastModDate: new Date(1980, 0, 1),
  extendedTimestamp: false,
  dataDescriptor: false,
  zip64: false,
}

export class Parts {
  readonly #archive: Archive
  /** The workbook's own part, which links to the others. */
  readonly main: string
  /** Null for one that is removed. */
  readonly #changed = new Map<string, string | null>()

  constructor(archive: Archive, main: string) {
    this.#archive = archive
    this.main = main
  }

  async read(part: string): Promise<string> {
    return this.#changed.get(part) ?? rawXml(await this.#archive.read(part))
  }

  write(part: string, raw: string): void {
    // `rawXml` has made UTF-8 of it.
    this.#changed.set(part, raw.replace(/^(<\?xml[^>]*encoding=["'])utf-16\w*/i, '$1UTF-8'))
  }

  async update(part: string, name: string, change: (element: Element) => unknown): Promise<void> {
    const before = await this.read(part)
    const after = updated(before, name, change)
    if (after !== before) this.write(part, after)
  }

  async linked(type: string): Promise<string | undefined> {
    return (await this.#archive.linksOf(this.main)).find((link) => link.type === type)?.part
  }

  /** Adds a part that the workbook links to. `stem` is its path from there, without a number or an extension. */
  async add(stem: string, type: string, root: string, inner: string): Promise<{ part: string; id: string }> {
    const partOf = (target: string) => path.posix.join(path.posix.dirname(this.main), target)
    let target = `${stem}.xml`
    for (let n = 2; this.#archive.has(partOf(target)); n++) target = `${stem}${n}.xml`
    const part = partOf(target)
    const isStrict = (await this.read(this.main)).includes('http://purl.oclc.org/ooxml/spreadsheetml/main')
    const [namespace, types] = isStrict
      ? ['purl.oclc.org/ooxml/spreadsheetml/main', 'purl.oclc.org/ooxml/officeDocument']
      : [
          'schemas.openxmlformats.org/spreadsheetml/2006/main',
          'schemas.openxmlformats.org/officeDocument/2006',
        ]
    this.write(part, `${DECLARATION}<${root} xmlns="http://${namespace}">${inner}</${root}>`)
    let id = ''
    await this.update(linksPartOf(this.main), 'Relationships', (links) => {
      const taken = new Set(links.all('Relationship').map((link) => link.get('Id')))
      for (let n = 1; id === '' || taken.has(id); n++) id = `rId${n}`
      const link = links.make('Relationship').set('Id', id)
      links.append(link.set('Type', `http://${types}/relationships/${type}`).set('Target', target))
    })
    await this.update(TYPES, 'Types', (list) =>
      list.append(
        list.make('Override').set('PartName', `/${part}`).set('ContentType', `${SHEET_TYPES}.${type}+xml`),
      ),
    )
    return { part, id }
  }

  async remove(type: string): Promise<void> {
    const part = await this.linked(type)
    if (part === undefined) return
    this.#changed.set(part, null)
    await this.update(
      linksPartOf(this.main),
      'Relationship',
      (link) => !link.get('Type')?.endsWith(`/${type}`),
    )
    await this.update(TYPES, 'Override', (entry) => entry.get('PartName')?.toLowerCase() !== `/${part}`)
  }

  /** `original` is what the archive was opened from. */
  async pack(original: Uint8Array): Promise<Uint8Array> {
    const zip = new ZipReader(new Uint8ArrayReader(new Uint8Array(original)), { useWebWorkers: false })
    const writer = newZip()
    const added = new Map(this.#changed)
    for (const entry of await zip.getEntries()) {
      const part = partNameOf(entry)
      const raw = this.#changed.get(part)
      added.delete(part)
      if (entry.directory || raw === null) continue
      if (raw !== undefined) await addRaw(writer, entry.filename, raw)
      else {
        const { uncompressedSize, signature, compressionMethod, lastModDate } = entry
        const packed = await entry.getData(new Uint8ArrayWriter(), { passThrough: true })
        const asItWas = { passThrough: true, uncompressedSize, signature, compressionMethod, lastModDate }
        await writer.add(entry.filename, new Uint8ArrayReader(packed), asItWas)
      }
    }
    for (const [part, raw] of added) if (raw !== null) await addRaw(writer, part, raw)
    return writer.close()
  }
}

const newZip = () => new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, ...NEW_ENTRY })

/**
 * A sheet is deflated fifty rows at a time, as `gzip --rsyncable` would. Rows that an edit does not touch then
 * come to the same bytes, so the snapshots keep only what has changed.
 */
function addRaw(writer: ZipWriter<Uint8Array>, name: string, raw: string) {
  const packed = raw.split(FRESH_START).map((stretch, index, { length }) => {
    const finishFlush = index < length - 1 ? constants.Z_SYNC_FLUSH : constants.Z_FINISH
    // Copied, since a result holds on to the whole of zlib's buffer.
    return Buffer.from(deflateRawSync(Buffer.from(stretch, 'latin1'), { finishFlush }))
  })
  return writer.add(name, new Uint8ArrayReader(new Uint8Array(Buffer.concat(packed))), {
    passThrough: true,
    compressionMethod: DEFLATE,
    uncompressedSize: raw.length,
    signature: crc32(Buffer.from(raw, 'latin1')),
  })
}

export async function zipOfParts(parts: Record<string, string>): Promise<Uint8Array> {
  const writer = newZip()
  for (const [name, raw] of Object.entries(parts)) await addRaw(writer, name, DECLARATION + raw)
  return writer.close()
}
