import { fieldOf } from '../../../shared/log/tool-traits.ts'
import type { WrittenValue } from '../../../shared/views/evidence.ts'
import type { StepRow } from '../transcript/transcript.ts'

/** The values that the log itself marks as having no source. Finding the others' sources takes the snapshots. */
export function unsupportedIn({ calls }: StepRow): WrittenValue[] {
  return calls.flatMap(({ use, result }, call) => {
    const renamedTo = fieldOf(use.input, 'to')
    const path = renamedTo || fieldOf(use.input, 'path')
    return (result?.unsupported ?? []).map((text) => ({
      call,
      path,
      inName: !!renamedTo,
      text,
      source: null,
    }))
  })
}

/** Values that came from the same pictures, or that have no source, are shown together. Those without come first. */
export function groupValues(values: WrittenValue[]): { source: WrittenValue['source']; texts: string[] }[] {
  const sorted = values.toSorted((a, b) => Number(!!a.source) - Number(!!b.source))
  const groups = Map.groupBy(sorted, ({ source }) => JSON.stringify(source))
  return [...groups.values()].map((group) => ({
    source: group[0]?.source ?? null,
    texts: [...new Set(group.map(({ text }) => text))],
  }))
}
