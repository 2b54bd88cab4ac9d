import { formatCount } from '../../../shared/text/format.ts'
import { Exact, Well } from '../../components/Exact.tsx'

const MOST_SHOWN = 500

export function PathNotes({ notes }: { notes: { path: string; why: string }[] }) {
  const lines = notes.slice(0, MOST_SHOWN).map(({ path, why }) => `${path}: ${why}`)
  return (
    <Well className="path-notes">
      <Exact>{lines.join('\n')}</Exact>
      {notes.length > MOST_SHOWN && `\nand ${formatCount(notes.length - MOST_SHOWN)} more`}
    </Well>
  )
}
