import type { SubmitEvent } from 'react'
import type { SettingChange } from '../../shared/api/maintenance.ts'
import { submitting } from '../components/Field.tsx'
import { call } from '../data/api.ts'
import { refreshDesk } from '../data/desk.ts'
import { type Action, askAgain, useAction } from '../data/queries.ts'

/** Reads again all that a change of the settings may have changed. */
export function refreshSettings(): void {
  askAgain('settings', 'doctor', 'providers', 'readiness', 'ocr')
  refreshDesk()
}

interface Saver extends Action {
  /** A form's submit handler that runs `job`. */
  submit: (job: () => Promise<unknown>) => (event: SubmitEvent) => void
  /** Saves these settings and keeps the rest. */
  save: (...changes: SettingChange[]) => Promise<unknown>
}

/** An action after which the screen is read again. */
export function useSaver(): Saver {
  const action = useAction()
  const run: Action['run'] = (job) => action.run(() => job().then(refreshSettings))
  return {
    ...action,
    run,
    submit: (job) => submitting(() => run(job)),
    save: (...changes) => call('changeSettings', { changes }),
  }
}
