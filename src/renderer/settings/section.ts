import type { SubmitEvent } from 'react'
import type { SettingsView } from '../../shared/api/maintenance.ts'
import { call } from '../data/api.ts'
import { type Action, useAction } from '../data/hooks.ts'

export interface SavingProps {
  onSaved: () => void
}

export interface SectionProps extends SavingProps {
  view: SettingsView
}

interface Saver extends Action {
  /** A form's submit handler that runs `job`. */
  submit: (job: () => Promise<unknown>) => (event: SubmitEvent) => void
  /** Saves these settings and keeps the rest. */
  save: (changes: Record<string, unknown>) => Promise<unknown>
}

/** An action after which the screen is read again. */
export function useSaver({ onSaved }: SavingProps): Saver {
  const action = useAction()
  const run: Action['run'] = (job) => action.run(() => job().then(onSaved))
  return {
    ...action,
    run,
    submit: (job) => (event) => {
      event.preventDefault()
      run(job)
    },
    async save(changes) {
      // Read again, since another window or an editor may have changed the file.
      const { settings, problem } = await call('settings', { withKey: false })
      if (problem) throw new Error(`Mend the settings file first, so that saving loses nothing. ${problem}`)
      const entries = Object.entries<unknown>({ ...settings, ...changes })
      return call('saveSettings', {
        draft: Object.fromEntries(entries.filter(([, value]) => value !== undefined)),
      })
    },
  }
}
