import type { ReloadPreview } from '../../../shared/api/runs.ts'
import { changesInWords } from '../../../shared/task/changes.ts'
import { Exact, Well } from '../../components/Exact.tsx'
import { Warning } from '../../components/states.tsx'

const TONES: Record<string, string> = { '+': 'green', '-': 'red' }

/** What a reload would take from the task file, and what it would not. */
export function TaskChanges({ preview: { changes, warnings } }: { preview: ReloadPreview }) {
  const lines = changesInWords(changes).split('\n')
  return (
    <>
      {changes.length > 0 && (
        <Well className="task-changes">
          {lines.map((line, index) => (
            <div key={index} className="toned" data-tone={TONES[line.charAt(0)] ?? 'plain'}>
              <Exact>{line}</Exact>
            </div>
          ))}
        </Well>
      )}
      {warnings.map((text) => (
        <Warning key={text}>{text}</Warning>
      ))}
    </>
  )
}
