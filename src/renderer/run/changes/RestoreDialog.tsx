// An undo and an apply are both done in two calls: a preview, and then exactly what was previewed.
import { useState } from 'react'
import type { Input } from '../../../shared/api/api.ts'
import type { Applying, Restoration } from '../../../shared/log/files.ts'
import { countChanges } from '../../../shared/log/ignored.ts'
import { formatList, plural, showInvisible } from '../../../shared/text/format.ts'
import { Button } from '../../components/Button.tsx'
import { Dialog } from '../../components/Dialog.tsx'
import type { NamedRun } from '../../components/Origin.tsx'
import { Caution, Pending, Problem } from '../../components/states.tsx'
import { call } from '../../data/api.ts'
import { useAction, useCall } from '../../data/queries.ts'
import { ChangeList, type ChangeWords, PathNotes } from './ChangeList.tsx'

export interface RestoreRequest {
  title: string
  about: NamedRun
  method: 'undo' | 'apply'
  input: Omit<Input<'undo'>, 'binding'>
}

const WORDS: Record<RestoreRequest['method'], ChangeWords> = {
  undo: { added: 'Restore', changed: 'Restore', renamed: 'Rename', removed: 'Remove' },
  apply: { added: 'Add', changed: 'Change', renamed: 'Rename', removed: 'Remove' },
}

function describePlan({ changes, conflicts }: Restoration, words: ChangeWords): string {
  if (changes.length === 0)
    return conflicts.length > 0
      ? 'Nothing can be changed as the folder is now.'
      : 'There is nothing to change.'
  const counts = new Map<string, number>()
  for (const { what } of changes) counts.set(words[what], (counts.get(words[what]) ?? 0) + 1)
  const parts = [...counts].map(([verb, count]) => `${verb.toLowerCase()} ${plural(count, 'item')}`)
  return `This will ${formatList(parts)}. Nothing has been touched yet.`
}

function Conflicts({ of: { conflicts }, lead }: { of: Restoration; lead: string }) {
  if (conflicts.length === 0) return null
  return (
    <>
      <Caution>{`${lead}: ${plural(conflicts.length, 'conflict')}`}</Caution>
      <PathNotes notes={conflicts} />
      <p className="muted">
        To include a file that you changed yourself, put it back as it was and try again.
      </p>
    </>
  )
}

function Unfinished({ plan }: { plan: Restoration | Applying }) {
  if (!('unfinished' in plan) || !plan.unfinished) return null
  return <Caution>{`This work is not finished. ${showInvisible(plan.unfinished)}`}</Caution>
}

function Outcome({ done, onClose }: { done: Restoration; onClose: () => void }) {
  return (
    <>
      <output>Made {plural(countChanges(done.changes), 'change')}.</output>
      <Conflicts of={done} lead="Left alone" />
      <div className="row">
        <Button primary onClick={onClose}>
          Done
        </Button>
      </div>
    </>
  )
}

export function RestoreDialog({ request, onClose }: { request: RestoreRequest; onClose: () => void }) {
  const { title, about, method, input } = request
  const preview = useCall(method, input)
  const action = useAction()
  const [done, setDone] = useState<Restoration | null>(null)
  const plan = preview.stale || preview.error ? undefined : preview.value

  const confirm = ({ binding }: Restoration): void =>
    action.run(async () => {
      try {
        setDone(await call(method, { ...input, binding }))
      } catch (error) {
        // The folder may no longer be as it was previewed.
        preview.reload()
        throw error
      }
    })

  return (
    <Dialog title={title} about={about} onClose={onClose}>
      <Problem>{action.error}</Problem>
      {done && <Outcome done={done} onClose={onClose} />}
      {!done && !plan && <Pending error={preview.stale ? undefined : preview.error} retry={preview.reload} />}
      {!done && plan && (
        <>
          <Unfinished plan={plan} />
          <p>{describePlan(plan, WORDS[method])}</p>
          {plan.changes.length > 0 && (
            <ChangeList label="What will happen" changes={plan.changes} words={WORDS[method]} />
          )}
          <Conflicts of={plan} lead="Will be left alone" />
          <div className="row">
            {plan.changes.length > 0 && (
              <Button primary disabled={action.busy} onClick={() => confirm(plan)}>
                {method === 'apply' ? 'Apply' : 'Make'} {plural(countChanges(plan.changes), 'change')}
              </Button>
            )}
            <Button disabled={action.busy} onClick={onClose}>
              Cancel
            </Button>
            {action.busy && <output className="muted">Working…</output>}
          </div>
        </>
      )}
    </Dialog>
  )
}
