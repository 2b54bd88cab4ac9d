// Which steps the transcript shows. A filter is text, so that it can live in the route.
import { SIDE_LOOP } from '../../../shared/log/loop-state.ts'
import type { RunRecord } from '../record.ts'
import { type Row, itemOf } from '../transcript/transcript.ts'

export const EVERYTHING = ''
export const FACTS = { failed: 'Failed', flagged: 'Flagged', changed: 'Changed a file' }

export const byTool = (name: string): string => `tool:${name}`
export const byItem = (name: string): string => `item:${name}`

const isFact = (filter: string): filter is keyof typeof FACTS => Object.hasOwn(FACTS, filter)
const toolIn = (filter: string): string | undefined => /^tool:(.+)/s.exec(filter)?.[1]
export const itemIn = (filter: string): string | undefined => /^item:(.+)/s.exec(filter)?.[1]

/** A route can hold anything. */
export const parseFilter = (text: string | null): string =>
  text && (isFact(text) || toolIn(text) || itemIn(text)) ? text : EVERYTHING

export function labelOf(filter: string): string {
  if (itemIn(filter)?.startsWith(SIDE_LOOP)) return 'Side conversation'
  return isFact(filter) ? FACTS[filter] : (itemIn(filter) ?? toolIn(filter) ?? 'Everything')
}

/** In order; null where there is no filter. */
export function stepsUnder({ state, stepsByTool, stepsByItem }: RunRecord, filter: string): number[] | null {
  if (filter === EVERYTHING) return null
  if (isFact(filter)) return state.steps.filter((mark) => mark[filter]).map(({ step }) => step)
  const found = stepsByTool.get(toolIn(filter) ?? '') ?? stepsByItem.get(itemIn(filter) ?? '')
  return [...(found ?? [])].toSorted((a, b) => a - b)
}

/** An item also has what was said of it outside the steps, and in a loop of its own the operator's notes. */
export function rowsUnder({ rows, separateItems }: RunRecord, filter: string, steps: number[] | null): Row[] {
  if (!steps) return rows
  const [wanted, item] = [new Set(steps), itemIn(filter)]
  return rows.filter((row) => {
    if (row.type === 'step') return wanted.has(row.reply.step)
    if (item === undefined) return false
    if (row.type === 'note.added') return separateItems.has(item)
    return itemOf(row) === item || ('item' in row && row.item === item)
  })
}
