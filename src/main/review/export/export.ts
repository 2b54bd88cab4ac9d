import { Refusal } from '../../../shared/text/errors.ts'
import { formatBytes } from '../../../shared/text/format.ts'
import { type ExportFormat, type ExportedFile, MAX_OPENED_LOG_BYTES } from '../../../shared/api/review.ts'
import { lineOf } from '../../store/chain.ts'
import type { Store } from '../../store/store.ts'
import { itemsCsv } from './csv.ts'
import { runAsHtml } from './html.ts'
import type { Records } from '../../store/reader.ts'

const FILE_KINDS: Record<ExportFormat, { ending: string; mediaType: string }> = {
  html: { ending: '.html', mediaType: 'text/html' },
  csv: { ending: '-items.csv', mediaType: 'text/csv' },
  log: { ending: '.jsonl', mediaType: 'application/x-ndjson' },
}

/** An export is made whole in memory. */
function refuseIfHuge({ log }: Store, run: string): void {
  let bytes = 0
  for (const event of log.stored(run)) {
    bytes += Buffer.byteLength(lineOf(event)) + 1
    if (bytes > MAX_OPENED_LOG_BYTES)
      throw new Refusal(
        `This run's log is over ${formatBytes(MAX_OPENED_LOG_BYTES)}, too much to export.`,
        `\`nightdesk log ${run}\` saves all of it.`,
      )
  }
}

export async function exportRun(
  { store, reader }: Records,
  run: string,
  format: ExportFormat,
): Promise<ExportedFile> {
  const state = reader.state(run)
  if (format !== 'csv') refuseIfHuge(store, run)
  const text = await {
    html: () => runAsHtml(store, state),
    csv: () => itemsCsv(state),
    log: () => Array.from(store.log.stored(run), (event) => `${lineOf(event)}\n`).join(''),
  }[format]()
  const words =
    state.start.task.name
      .toLowerCase()
      .slice(0, 50)
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  const { ending, mediaType } = FILE_KINDS[format]
  return { name: `${[...words, run.slice(0, 8)].join('-')}${ending}`, mediaType, text }
}
