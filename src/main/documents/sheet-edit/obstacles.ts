// The cells that Excel would not let a person type in either.
import { addressOf, type CellRange, isInRange, rangeText } from '../../../shared/text/cells.ts'
import type { Archive } from '../archive.ts'
import { elementsOf } from '../xml.ts'
import { isSpillStart } from './formulas/dependents.ts'
import { rangeIn } from './load.ts'
import { Computed, keyOf, placesIn, refuse, type Sheet, type Write } from './model.ts'
import type { SheetXml } from './sheet-xml.ts'
import type { Styles } from './styles.ts'

export async function pivotsOn(sheet: Sheet, archive: Archive): Promise<CellRange[]> {
  const ranges: CellRange[] = []
  for (const { type, part } of await archive.linksOf(sheet.part)) {
    if (type !== 'pivotTable' || !archive.has(part)) continue
    for (const { attributes } of elementsOf(await archive.read(part), 'location'))
      ranges.push(rangeIn(attributes.ref))
  }
  return ranges
}

export function refuseFixedCells(
  writes: Iterable<Write>,
  xml: SheetXml,
  styles: Styles,
  pivots: CellRange[],
): void {
  for (const write of writes) {
    const address = addressOf(write)
    if (xml.isProtected && styles.isLocked(xml.styleAt(write)))
      refuse(`${address} is locked, on a protected sheet. A person would have to unprotect it`)
    const pivot = pivots.find((range) => isInRange(write, range))
    if (pivot) refuse(`${address} is in the pivot table at ${rangeText(pivot)}. Change its source cells`)
    const merged = xml.merged.find((range) => isInRange(write, range))
    if (merged && write.entry !== null && (write.row !== merged.top || write.column !== merged.left))
      refuse(`${address} is hidden in the merged cells ${rangeText(merged)}. Write to the first of them`)
  }
}

/** An array formula is replaced whole. Replacing a formula that spills clears what it had spilled. */
export function replaceArraysWhole(writes: Map<number, Write>, sheet: Sheet): void {
  const seen = new Set<object>()
  for (const write of writes.values()) {
    const old = sheet.at(write.row, write.column)
    if (!(old instanceof Computed) || !old.array || seen.has(old.array)) continue
    seen.add(old.array)
    const { area, kind } = old.array
    for (const place of placesIn(area)) {
      if (writes.has(keyOf(place))) continue
      if (isSpillStart(old)) writes.set(keyOf(place), { ...place, entry: null })
      else {
        const cure = kind === 'spill' ? 'Change the first of them' : 'Name all of those cells to replace it'
        refuse(`${addressOf(write)} is one of the cells ${rangeText(area)} that one formula fills. ${cure}`)
      }
    }
  }
}
