// What copy_file does when it is given `pages`.
import { lstat } from 'node:fs/promises'
import { z } from 'zod'
import { orNumber } from '../../shared/task/schema-parts.ts'
import type { RunState } from '../../shared/log/state.ts'
import { formatBytes } from '../../shared/text/format.ts'
import { decoder } from '../documents/decoder.ts'
import { MAX_DOCUMENT_BYTES } from '../documents/limits.ts'
import { ToolFailure } from '../engine/tool.ts'
import type { Place } from '../workspace/confine.ts'
import { readWhole } from '../workspace/read.ts'

const SPAN = /^\s*(\d{1,6})(?:\s*[-–]\s*(\d{1,6}))?\s*$/

const spansOf = (pages: string): [number, number][] =>
  pages.split(',').map((span) => {
    const [, first, last = first] = SPAN.exec(span) ?? []
    return [Number(first), Number(last)]
  })

export const pagesInput = orNumber(
  z
    .string()
    .trim()
    .refine(
      (pages) => pages === '' || spansOf(pages).every(([first, last]) => first >= 1 && last >= first),
      'must be pages counted from 1, such as "2", "2-3" or "1,3-4"',
    ),
)
  .optional()
  .describe('Only these pages of a PDF, such as "2-3".')

export const pagesLabel = (pages: string): string =>
  `${/^\d+$/.test(pages) ? 'page' : 'pages'} ${pages.replaceAll(/\s/g, '')}`

/** Items are fixed at the start. Recording the whole as one of its receipts would pass over the others. */
export function noteOnParts({ ledger }: Readonly<RunState>, from: Place): string {
  return ledger?.rules.fields && ledger.byPath.has(from.relative)
    ? ` A part cannot be recorded in this run. When every part is copied, report ${from.relative} as unknown, naming its parts.`
    : ''
}

/** The new PDF, and a few words on it for a preview. */
export async function takePages(from: Place, pages: string, signal?: AbortSignal) {
  if ((await lstat(from.absolute)).isDirectory())
    throw new ToolFailure(`${from.relative} is a folder. Leave out pages, which is for a PDF.`)
  const load = async () => ({
    bytes: await readWhole(from, MAX_DOCUMENT_BYTES, 'decoded'),
    name: from.relative,
    spans: spansOf(pages),
  })
  const { bytes, total } = await decoder.run('takePages', load, signal)
  return { bytes, size: `${pagesLabel(pages)} of ${total}, ${formatBytes(bytes.length)}` }
}
