import path from 'node:path'
import { Worker } from 'node:worker_threads'
import { messageOf } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { ToolFailure } from '../engine/tool.ts'
import { describeKind, isPicture, kindOf } from '../workspace/file-kind.ts'
import { requestSchema, Unreadable, type Decoded, type DecodeReply, type DecodeRequest } from './messages.ts'
import { partOfText } from './text-part.ts'

const WATCHDOG = path.join(import.meta.dirname, `watchdog.worker${path.extname(import.meta.filename)}`)

async function decode(request: DecodeRequest): Promise<Decoded> {
  const kind = kindOf(request.bytes)
  if (!kind) throw new Unreadable('it changed while it was being read')
  if (isPicture(kind)) return (await import('./raster.ts')).readPicture(request, kind)
  if (kind === 'PDF') return (await import('./pdf.ts')).readPdf(request)
  if (kind === 'zip') return readOffice(request)
  const cure = kind === 'old Office' ? '.xlsx, .docx or PDF, without a password' : 'JPEG or PNG'
  throw new Unreadable(`it is ${describeKind(kind)}. It would have to be saved as ${cure}`)
}

async function readOffice({ bytes, name, range }: DecodeRequest): Promise<Decoded> {
  const archive = await (await import('./archive.ts')).openArchive(bytes)
  const main = (await archive.linksOf('')).find(({ type }) => type === 'officeDocument')?.part ?? ''
  const linesOf = /^xl\/.*\.xml$/.test(main)
    ? (await import('./xlsx.ts')).workbookLines
    : main.startsWith('word/') && (await import('./docx.ts')).documentLines
  if (!linesOf) throw new Unreadable('it is a zip archive or an office file other than .xlsx and .docx')
  return { text: await partOfText(linesOf(archive, main), range, name) }
}

async function answer(request: DecodeRequest): Promise<DecodeReply> {
  try {
    return await decode(request)
  } catch (error) {
    if (error instanceof ToolFailure) return { failure: error.message }
    const detail = clip(messageOf(error), 200).trim().replace(/\.$/, '')
    // A decoder that trips over a missing part says nothing about the file.
    const damage = error instanceof TypeError ? 'a part of it is missing or malformed' : detail
    const cause = error instanceof Unreadable ? error.message : `it is damaged (${damage})`
    return { failure: `Cannot read ${request.name}: ${cause}.` }
  }
}

new Worker(WATCHDOG, { workerData: process.argv[2] }).unref()
process.on('message', (message) => {
  void answer(requestSchema.parse(message)).then((reply) => process.send?.(reply))
})
