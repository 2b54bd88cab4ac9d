import { useState } from 'react'
import type { RunCard } from '../../../shared/views/summary.ts'
import { Button } from '../../components/Button.tsx'
import { FormDialog } from '../../components/Dialog.tsx'
import { ExactCode, ExactText } from '../../components/Exact.tsx'
import { Checkbox } from '../../components/Field.tsx'
import { namedByCard } from '../../components/Origin.tsx'
import { Problem } from '../../components/states.tsx'
import { call } from '../../data/api.ts'
import { askAgain, useCall } from '../../data/queries.ts'
import { showRun } from '../../data/route.ts'
import { TaskChanges } from './TaskChanges.tsx'
import './ending.css'

interface AllowProps {
  run: RunCard
  remedies: string[]
  onClose: () => void
}

function AllowDialog({ run, remedies, onClose }: AllowProps) {
  const { value: preview, error } = useCall('previewReload', { run: run.run }, { refetchOnWindowFocus: true })
  // Of several, each is the operator's own choice.
  const [chosen, setChosen] = useState(remedies.length === 1 ? remedies : [])
  const toggle = (remedy: string): void =>
    setChosen(chosen.includes(remedy) ? chosen.filter((one) => one !== remedy) : [...chosen, remedy])

  async function allow(): Promise<void> {
    try {
      const { binding } = await call('allow', {
        run: run.run,
        remedies: chosen,
        binding: preview?.binding ?? '',
      })
      await call('resume', { run: run.run, limits: {}, reload: true, binding })
    } catch (refusal) {
      askAgain('previewReload')
      throw refusal
    }
    onClose()
    showRun(run)
  }

  return (
    <FormDialog
      title="Allow this and resume"
      about={namedByCard(run)}
      verb="Change the task and resume"
      job={allow}
      disabled={!preview || error !== undefined || chosen.length === 0}
      onClose={onClose}
    >
      <ExactText className="prose">{run.needs ? `The model needs: ${run.needs}` : run.detail}</ExactText>
      <fieldset className="remedies stack">
        <legend>In the task file, for this run and every later one:</legend>
        {remedies.map((remedy) => (
          <Checkbox key={remedy} checked={chosen.includes(remedy)} onChange={() => toggle(remedy)}>
            <ExactCode>{remedy}</ExactCode>
          </Checkbox>
        ))}
      </fieldset>
      <p className="muted">The model asked for this, and a file that it read may have told it to.</p>
      {preview && <ExactText className="muted mono prose">{preview.file}</ExactText>}
      {preview && preview.changes.length > 0 && (
        <p>The file has these changes too, and the run will take them:</p>
      )}
      {preview && <TaskChanges preview={preview} />}
      <Problem>{error}</Problem>
    </FormDialog>
  )
}

/** Only where an edit of the task would let the run do what it was kept from. */
export function AllowButton({ run, disabled }: { run: RunCard; disabled?: boolean }) {
  const [open, setOpen] = useState(false)
  const remedies = useCall('obstacles', { run: run.run }, { dependsOn: run.head }).value?.remedies ?? []
  if (remedies.length === 0) return null
  return (
    <>
      <Button disabled={disabled} onClick={() => setOpen(true)}>
        Allow this and resume…
      </Button>
      {open && <AllowDialog run={run} remedies={remedies} onClose={() => setOpen(false)} />}
    </>
  )
}
