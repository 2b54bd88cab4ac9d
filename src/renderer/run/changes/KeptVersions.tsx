import { useState } from 'react'
import {
  KEPT_WORDS,
  type KeptVersion,
  keptVersions,
  takenAway,
  versionKey,
} from '../../../shared/log/kept.ts'
import type { RunState } from '../../../shared/log/state.ts'
import { formatBytes, formatCount, plural, showInvisible } from '../../../shared/text/format.ts'
import { Button } from '../../components/Button.tsx'
import { Exact } from '../../components/Exact.tsx'
import { Problem } from '../../components/states.tsx'
import { call } from '../../data/api.ts'
import { useAction } from '../../data/queries.ts'
import { ChangeList } from './ChangeList.tsx'

const isTaken = ({ why }: KeptVersion): number => Number(why === 'protected')

/** Every version that was replaced or removed. Those taken from protected paths come first, and start open. */
export function KeptVersions({ state }: { state: RunState }) {
  const action = useAction()
  const [restoredTo, setRestoredTo] = useState<string>()
  const [startsOpen] = useState(() => takenAway(state).length > 0)
  const versions = keptVersions(state).toSorted((a, b) => isTaken(b) - isTaken(a))
  if (versions.length === 0) return null

  function restore({ path, hash }: KeptVersion): void {
    setRestoredTo(undefined)
    action.run(async () =>
      setRestoredTo((await call('restoreKept', { run: state.start.run, path, hash })).path),
    )
  }
  return (
    <details open={startsOpen || takenAway(state).length > 0}>
      <summary>{plural(versions.length, 'earlier version')} kept</summary>
      <p className="muted">
        What you save while a command runs cannot be told from the command’s work, so it is here too.
        Restoring never replaces a file.{!state.ending && ' It waits until the run has ended.'}
      </p>
      <output className="prose">{restoredTo && <Exact>{`Restored as ${restoredTo}.`}</Exact>}</output>
      <Problem>{action.error}</Problem>
      <ChangeList
        label="Kept versions"
        words={{ added: 'Kept', removed: 'Kept', changed: 'Kept', renamed: 'Kept' }}
        changes={versions.map((version) => ({
          what: 'added' as const,
          path: version.path,
          before: null,
          after: version.entry,
          version,
        }))}
        renderAction={({ version }) => (
          <>
            <span className="muted">
              {formatBytes(version.size)}, {KEPT_WORDS[version.why]} at step {formatCount(version.step)}
              {state.restored.has(versionKey(version)) && ', restored'}
            </span>
            <Button
              aria-label={`Restore ${showInvisible(version.path)} from step ${version.step}`}
              disabled={!state.ending || action.busy}
              onClick={() => restore(version)}
            >
              Restore
            </Button>
          </>
        )}
      />
    </details>
  )
}
