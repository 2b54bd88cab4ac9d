import { memo } from 'react'
import { columnLetters } from '../../shared/text/cells.ts'
import { type CellChange, type Grid, type SheetChange, gridText, restOf } from '../../shared/text/grid.ts'
import { useIsSaved } from '../sharing/saved.ts'
import { Exact, ExactBlock, Well } from './Exact.tsx'
import './cell-grid.css'

/** Scattered changes make a table that is mostly blank, and slow to draw. They are listed instead. */
const MAX_PLACES = 30_000
const MAX_SAVED_PLACES = 200

function Change({ change: { before, after, isRecalculated } }: { change: CellChange }) {
  return (
    <td data-change={isRecalculated ? 'recalculated' : 'entered'}>
      {before && (
        <del>
          <span className="unseen">Before: </span>
          <Exact>{before}</Exact>
        </del>
      )}
      <ins>
        <span className="unseen">After: </span>
        {after ? <Exact>{after}</Exact> : <em>empty</em>}
      </ins>
      {isRecalculated && <small>recalculated</small>}
    </td>
  )
}

function Heading({ scope, mark, words }: { scope: 'row' | 'col'; mark: string; words?: string }) {
  return (
    <th scope={scope}>
      <strong>{mark}</strong> {words && <Exact>{words}</Exact>}
    </th>
  )
}

function Sheet({ sheet: { name, what, columns, rows } }: { sheet: SheetChange }) {
  return (
    <table>
      <caption>
        Sheet <Exact>{name}</Exact>
        {what !== 'changed' && ` (${what})`}
      </caption>
      <thead>
        <tr>
          <th scope="col">
            <span className="unseen">Row</span>
          </th>
          {columns.map(({ column, heading }) => (
            <Heading key={column} scope="col" mark={columnLetters(column)} words={heading} />
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ row, label, cells }) => {
          const changes = new Map(cells.map((cell) => [cell.column, cell]))
          return (
            <tr key={row}>
              <Heading scope="row" mark={String(row)} words={label} />
              {columns.map(({ column }) => {
                const change = changes.get(column)
                return change ? (
                  <Change key={column} change={change} />
                ) : (
                  <td key={column} aria-label="Unchanged" />
                )
              })}
            </tr>
          )
        })}
      </tbody>
    </table>
  )
}

/** Only the rows and columns that have a change are shown. */
export const CellGrid = memo(function CellGrid({ grid }: { grid: Grid }) {
  const places = grid.sheets.reduce(
    (sum, { rows, columns }) => sum + (rows.length + 1) * (columns.length + 1),
    0,
  )
  // As text, a saved log's is drawn a share at a time.
  const most = useIsSaved() ? MAX_SAVED_PLACES : MAX_PLACES
  if (grid.sheets.length === 0 || places > most) return <ExactBlock>{gridText(grid)}</ExactBlock>
  return (
    <>
      <Well className="cell-grid">
        {grid.sheets.map((sheet) => (
          <Sheet key={sheet.name} sheet={sheet} />
        ))}
      </Well>
      {restOf(grid) && <p className="muted">{restOf(grid)}</p>}
    </>
  )
})
