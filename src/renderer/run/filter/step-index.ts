// The steps that used each tool and that touched each item, noted as the log goes by.
import type { RunEvent } from '../../../shared/log/events.ts'
import type { Ledger } from '../../../shared/log/ledger.ts'
import { callsOf } from '../../../shared/log/messages.ts'
import type { RunState } from '../../../shared/log/state.ts'

export interface StepIndex {
  stepsByTool: Map<string, Set<number>>
  /** By an item's first name, or the name of a side conversation. */
  stepsByItem: Map<string, Set<number>>
}

function add(index: Map<string, Set<number>>, key: string | undefined, step: number): void {
  if (key) index.set(key, (index.get(key) ?? new Set<number>()).add(step))
}

function itemAt({ byPath, byName, byOutput }: Ledger, written: string): string | undefined {
  const path = written.replace(/^\.\//, '')
  return (byPath.get(path) ?? byName.get(path) ?? byOutput.get(path))?.name
}

const textsIn = (input: unknown): string[] =>
  Object.values(input ?? {})
    .flat()
    .filter((value) => typeof value === 'string')

function pathsIn(event: RunEvent): string[] {
  if (event.type === 'reply.received') return callsOf(event.content).flatMap(({ input }) => textsIn(input))
  if (event.type === 'files.changed') return event.changes.map(({ path }) => path)
  if (event.type !== 'call.finished') return []
  const { shown = [], mayHaveRead } = event
  return [...shown.map(({ path }) => path), ...(Array.isArray(mayHaveRead) ? mayHaveRead : [])]
}

/** After the event has been applied, when the ledger knows where a renamed item has gone. */
export function indexStep(index: StepIndex, { ledger }: RunState, event: RunEvent): void {
  const step = event.type === 'files.changed' ? event.inStep : 'step' in event && event.step
  if (!step || step < 1) return
  if (event.type === 'reply.received') {
    for (const { name } of callsOf(event.content)) add(index.stepsByTool, name, step)
    add(index.stepsByItem, event.loop, step)
  }
  if (ledger) for (const path of pathsIn(event)) add(index.stepsByItem, itemAt(ledger, path), step)
}
