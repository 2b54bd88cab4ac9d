import { type DescribedChange, MAX_KEPT_BYTES } from '../../../shared/log/files.ts'
import type { RunState } from '../../../shared/log/state.ts'
import { formatBytes, formatCount, plural, showInvisible } from '../../../shared/text/format.ts'
import { someOf } from '../../../shared/views/account.ts'
import { Empty } from '../../components/states.tsx'
import { useIsSaved } from '../../sharing/saved.ts'
import type { ChangesView } from './as-of.ts'
import { BranchButton } from './BranchButton.tsx'
import { ChangeList, PathNotes, whyUnkept } from './ChangeList.tsx'
import { KeptVersions } from './KeptVersions.tsx'
import { NOT_WHILE_LIVE, Redo, UndoButton } from './restoring.tsx'

interface ChangesTabProps {
  state: RunState
  view: ChangesView
  /** The step being replayed, if any. */
  step: number | null
}

function UndoBar({ state, view, step }: ChangesTabProps) {
  if (useIsSaved() || !state.changes.some(({ by }) => by === 'run')) return null
  return (
    <div className="row wrap changes-bar">
      <UndoButton state={state} title="Undo everything" />
      {step !== null && (
        <UndoButton state={state} title={`Put back to step ${formatCount(step)}`} scope={{ toStep: step }} />
      )}
      {view.changes.length > 0 && <BranchButton state={state} />}
      {view.wasUndone && <Redo state={state} />}
      {!state.ending && <p className="muted">{NOT_WHILE_LIVE}</p>}
    </div>
  )
}

function LeftOut({ state, view }: Omit<ChangesTabProps, 'step'>) {
  const atStart = state.start.snapshot.leftOut.map(({ path, entry }) => ({
    path,
    before: entry,
    after: entry,
  }))
  const reasons = new Map(
    [...atStart, ...view.changes, ...view.folded].map((change) => [change.path, whyUnkept(change)]),
  )
  const notes = [...reasons].flatMap(([path, why]) => (why ? [{ path, why }] : []))
  return (
    <details>
      <summary>What undo leaves out{notes.length > 0 && `: ${formatCount(notes.length)} here`}</summary>
      <p className="muted">
        No copy is kept of dependency, cache and version-control folders, of files over{' '}
        {formatBytes(MAX_KEPT_BYTES)}, or of what cannot be read. Changes inside them cannot be undone.
      </p>
      {notes.length > 0 && <PathNotes notes={notes} />}
    </details>
  )
}

function Folded({ view: { folded, folds } }: { view: ChangesView }) {
  if (folded.length === 0) return null
  const names = someOf(folds.map(({ path }) => showInvisible(path)))
  return (
    <details>
      <summary>
        {plural(folded.length, 'more change')} that git ignores, in {names}
      </summary>
      <p className="muted">Commands made these. Undo takes them back too, and a branch leaves them out.</p>
      <PathNotes notes={folds} />
      <ChangeList label="Ignored changes" changes={folded} />
    </details>
  )
}

function BySetup({ view }: { view: ChangesView }) {
  const paths = view.changes.flatMap(({ path, isBySetup }) => (isBySetup ? showInvisible(path) : []))
  if (paths.length === 0) return null
  return <p className="muted">By set-up, not by the agent, and so left out of a branch: {someOf(paths)}.</p>
}

function Meanwhile({ changes }: { changes: DescribedChange[] }) {
  if (changes.length === 0) return null
  return (
    <details>
      <summary>Someone else made {plural(changes.length, 'change')} meanwhile</summary>
      <p className="muted">These are not the run’s doing, and undo leaves them alone.</p>
      <ChangeList label="Changed by someone else" changes={changes} />
    </details>
  )
}

export function ChangesTab({ state, view, step }: ChangesTabProps) {
  const isSaved = useIsSaved()
  const none = view.folded.length > 0 ? 'Only ignored changes' : 'No changes'
  return (
    <div className="changes-tab">
      <UndoBar state={state} view={view} step={step} />
      {view.changes.length === 0 ? (
        <Empty title={step === null ? none : `${none} by step ${formatCount(step)}`}>
          {step === null &&
            view.wasUndone &&
            view.folded.length === 0 &&
            'Everything that the run changed has been undone.'}
        </Empty>
      ) : (
        <ChangeList
          label="Changes"
          changes={view.changes}
          renderAction={({ path }) => (
            <UndoButton state={state} title={`Undo ${showInvisible(path)}`} scope={{ file: path }}>
              Undo
            </UndoButton>
          )}
        />
      )}
      <div className="changes-notes">
        <BySetup view={view} />
        <Folded view={view} />
        {!isSaved && <KeptVersions state={state} />}
        <Meanwhile changes={view.meanwhile} />
        <LeftOut state={state} view={view} />
      </div>
    </div>
  )
}

/** The Changes tab of a trial, whose copy is gone and has nothing to undo. */
export function TrialChanges({ view }: { view: ChangesView }) {
  const changes = [...view.changes, ...view.folded]
  return (
    <div className="changes-tab">
      {changes.length === 0 ? <Empty title="No changes" /> : <ChangeList label="Changes" changes={changes} />}
    </div>
  )
}
