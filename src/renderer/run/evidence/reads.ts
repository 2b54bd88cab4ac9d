import { changesIn } from '../changes/as-of.ts'
import type { RunRecord } from '../record.ts'
import { type CallRecord, stepRowOf } from '../transcript/transcript.ts'
import { fileShownBy } from '../../../shared/log/tool-traits.ts'

const MOST_READS = 3

export interface Read {
  step: number
  call: CallRecord
}

function plainPath(path: string, folder: string): string {
  const inside = path.startsWith(folder) ? path.slice(folder.length) : path
  const parts = inside.normalize().split(/[\\/]/)
  return parts.filter((part) => part && part !== '.').join('/')
}

/** The files read before `step` in its own conversation, the latest first. */
function readsBefore(record: RunRecord, step: number): Read[] {
  const reads: Read[] = []
  const loop = stepRowOf(record, step)?.reply.loop
  for (let earlier = step - 1; earlier > 0; earlier--) {
    const row = stepRowOf(record, earlier)
    if (!row || row.reply.loop !== loop) continue
    for (const call of row.calls.toReversed())
      if (call.use.traits.gives === 'file' && call.result?.outcome === 'ok')
        reads.push({ step: earlier, call })
  }
  return reads
}

/** The files that `path` was made from: itself, its name before this step, and the item that it stands for. */
function originsOf({ state }: RunRecord, step: number, path: string): string[] {
  const from = changesIn(state.changes, step).find((change) => change.path === path)?.from
  const item = state.ledger?.byPath.get(path) ?? state.ledger?.byOutput.get(path.normalize())
  return [path, from, item?.name, item?.path].filter((each) => typeof each === 'string')
}

/** What the model had read of the file behind `path` when it took `step`, oldest first. */
export function readsBehind(record: RunRecord, step: number, path: string): Read[] {
  const { folder } = record.state.start.task
  const origins = new Set(originsOf(record, step, path).map((origin) => plainPath(origin, folder)))
  return readsBefore(record, step)
    .filter(({ call }) => origins.has(plainPath(fileShownBy(call.use) ?? '', folder)))
    .slice(0, MOST_READS)
    .toReversed()
}

export const lastReadBefore = (record: RunRecord, step: number): Read[] =>
  readsBefore(record, step).slice(0, 1)
