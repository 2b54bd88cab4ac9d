import { memo } from 'react'
import type { Preview } from '../../shared/log/events.ts'
import { plural } from '../../shared/text/format.ts'
import { CellGrid } from './CellGrid.tsx'
import { closeUp, diffBlocks, withoutFileNames } from './diff.ts'
import { Exact, ExactBlock, Well } from './Exact.tsx'
import { Warning } from './states.tsx'
import { useRationed } from './rationed.tsx'

const TAGS = { added: 'ins', removed: 'del', header: 'span', context: 'span' } as const

/** Past either of these the action may not fit its box, and a hidden scroll bar would not say so. */
const LINES_IN_VIEW = 15
const CHARACTERS_IN_VIEW = 600

function Extent({ preview: { text, grid } }: { preview: Preview }) {
  const cells = grid?.sheets.flatMap(({ rows }) => rows.flatMap((row) => row.cells)).length
  if (cells)
    return <p className="muted">The box holds {plural(cells, 'cell')}. Any old content is struck out.</p>
  const lines = text.trimEnd().split('\n').length
  if (lines <= LINES_IN_VIEW && text.length <= CHARACTERS_IN_VIEW) return null
  return (
    <p className="muted">
      The box holds the whole action: {plural(lines, 'line')}, {plural(text.length, 'character')}.
    </p>
  )
}

export const Diff = memo(function Diff({ text, isClose }: { text: string; isClose?: boolean }) {
  const [shown, more] = useRationed(text)
  const blocks = diffBlocks(shown)
  return (
    <Well className="diff">
      {(isClose ? closeUp(blocks) : blocks).map((block, index) => {
        const Tag = TAGS[block.kind]
        return (
          <Tag key={index} data-kind={block.kind}>
            <Exact>{block.text}</Exact>
          </Tag>
        )
      })}
      {more}
    </Well>
  )
})

interface PreviewProps {
  preview: Preview
  /** Shows fewer of the unchanged lines around a change. */
  isClose?: boolean
}

function Body({ preview: { grid, format, text, title }, isClose }: PreviewProps) {
  if (grid) return <CellGrid grid={grid} />
  return format === 'diff' ? (
    <Diff text={withoutFileNames(text, title)} isClose={isClose} />
  ) : (
    <ExactBlock>{text}</ExactBlock>
  )
}

/** The whole of an action, and whether it can be undone. */
export function ActionPreview({ preview, isClose }: PreviewProps) {
  return (
    <>
      <p className="prose">
        <Exact>{preview.title}</Exact>
        {!preview.irreversible && (
          <span className="muted">{` ·\u00a0${preview.changesNothing ? 'Changes\u00a0nothing' : 'Can\u00a0be\u00a0undone'}`}</span>
        )}
      </p>
      {preview.irreversible && <Warning>{preview.irreversible}</Warning>}
      <Body preview={preview} isClose={isClose} />
      <Extent preview={preview} />
    </>
  )
}
