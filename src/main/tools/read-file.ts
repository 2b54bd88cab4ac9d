import { z } from 'zod'
import { isWorkbookName } from '../../shared/task/file-kinds.ts'
import { decoder } from '../documents/decoder.ts'
import { HEAD_BYTES, kindOf } from '../workspace/file-kind.ts'
import { isMail } from '../documents/is-mail.ts'
import { MAX_DOCUMENT_BYTES } from '../documents/limits.ts'
import { readStart, readWhole, streamText, textIn } from '../workspace/read.ts'
import { defineTool } from './define-tool.ts'
import { fileAction, locate, pathInput, plainPreview } from './file-action.ts'
import { NO_REGIONS } from '../documents/messages.ts'
import { offsetInput } from '../documents/part.ts'
import { regionInput } from '../documents/region.ts'
import { ToolFailure } from '../engine/tool.ts'
import { pageOfText } from '../documents/text-part.ts'
import { afterRead, versionAt, versionOf } from './known.ts'

const input = z.strictObject({
  path: pathInput,
  offset: offsetInput.describe('The first line to show, from 1. In a PDF or TIFF, the page.'),
  limit: z.int().min(1).optional().describe('At most this many lines, or pages of a PDF.'),
  column: z
    .int()
    .min(1)
    .default(1)
    .describe('Where to start in the first line or page; only for one that was cut.'),
  region: regionInput,
  sheet: z.string().optional().describe('Only this sheet of a workbook.'),
  range: z.string().optional().describe('Only these cells, such as A1:D20, B:D or 5:9.'),
  raw: z.boolean().optional().describe('The source of an .eml.'),
})

export const readFile = defineTool({
  name: 'read_file',
  doing: 'read files',
  byDefault: 'allow',
  governs: ['reads', 'searches'],
  readsFiles: true,
  traits: { verb: 'Read', done: 'Read', subject: ['{path}'], gives: 'file' },
  description:
    'Reads text in any common encoding, a picture (JPEG, PNG, WebP, GIF, BMP, TIFF, HEIC), a PDF, an .xlsx, .ods, .docx, .odt, .pptx or .eml. A long file comes in pages, each ending with a note in [ ] on how to continue.',
  input,
  async prepare({ path, sheet, range: cells, raw, region, ...asked }, { workspace }) {
    const place = await locate(workspace, path)
    const name = place.relative
    return fileAction(workspace, {
      doing: `read ${name}`,
      places: [place],
      uses: { reads: [name] },
      preview: () => plainPreview(`Read ${name}`),
      async run(context) {
        const { signal, resultBytes } = context
        const range = { ...asked, resultBytes }
        const head = await readStart(place, HEAD_BYTES)
        const isText = !kindOf(head)
        if (isText && region) throw new ToolFailure(`Cannot read ${name}: ${NO_REGIONS}.`)
        const isWhole = head.length < HEAD_BYTES
        let version: string | undefined
        if (isText || isWorkbookName(name)) version = isWhole ? versionOf(head) : await versionAt(place)
        if (isText && (raw || !isMail(name, head))) {
          const pieces = isWhole ? textIn(head, place) : streamText(place, signal)
          const { text, lines } = await pageOfText(pieces, range, name)
          return {
            text,
            shown: [afterRead(context, name, version, [asked.offset, asked.offset + lines - 1])],
          }
        }
        const load = async () => ({
          bytes: await readWhole(place, MAX_DOCUMENT_BYTES, 'decoded'),
          name,
          range,
          region,
          // Some models fill every field, with an empty string for none.
          sheet: sheet || undefined,
          cells: cells || undefined,
        })
        // A decoded mail or workbook shows none of the lines on disk.
        const shown = [afterRead(context, name, version, [1, 0])]
        return { ...(await decoder.run('read', load, signal)), shown }
      },
    })
  },
})
