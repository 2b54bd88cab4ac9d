import { queryOptions } from '@tanstack/react-query'
import type { Item } from '../../shared/log/ledger.ts'
import type { ItemValue } from '../../shared/views/item-values.ts'
import type { Marked, Scan } from '../../shared/views/scans.ts'
import { call } from '../data/api.ts'

/** Long enough to go back one, and short enough that a long review does not fill the memory. */
const KEPT_MS = 20_000

export type Shown = Scan & { ratio?: number }

/** A picture is decoded before it counts as loaded, which also gives its width over its height. */
export const scanQuery = (run: string, { name, checked }: Item, page = 1) =>
  queryOptions({
    queryKey: ['scan', run, name, page, checked],
    async queryFn(): Promise<Shown> {
      const scan = await call('scan', { run, item: name, page })
      if (scan.kind !== 'picture') return scan
      const image = Object.assign(new Image(), { src: scan.url })
      await image.decode()
      return { ...scan, ratio: image.naturalWidth / image.naturalHeight }
    },
    staleTime: Infinity,
    gcTime: KEPT_MS,
  })

export const isMarkOf = (mark: Marked, value: ItemValue | undefined): boolean =>
  value !== undefined && mark.field === value.field && (mark.text === value.text || mark.text === value.other)

export interface Marking {
  values: ItemValue[]
  focused: ItemValue | undefined
}

/** Where a mark's value stands among the others. Undefined for a value that has since been corrected. */
export function placeOf(
  mark: Marked,
  { values, focused }: Marking,
): 'earlier' | 'focused' | 'later' | undefined {
  if (isMarkOf(mark, focused)) return 'focused'
  const place = values.findIndex((value) => isMarkOf(mark, value))
  if (place < 0) return undefined
  return focused && place < values.indexOf(focused) ? 'earlier' : 'later'
}
