// What the table asks of each format that it can be in.
import type { FieldKind } from '../../shared/task/fields.ts'
import type { Layout, List } from './layout.ts'

export interface CellWrite {
  column: number
  kind: FieldKind
  /** As `readValue` gives it. */
  value: string
}

export interface RowEdit {
  layout: Layout
  /** The headings that the table lacks. */
  headings: CellWrite[]
  /** Left out for a new row. */
  row?: number
  /** With none, the row is taken out. */
  cells?: CellWrite[]
}

export interface Rows {
  list: List
  /** The file with one row changed. */
  edited(edit: RowEdit, signal?: AbortSignal): Promise<Buffer>
}
