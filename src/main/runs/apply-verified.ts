import { someOf } from '../../shared/views/account.ts'
import type { Ending } from '../../shared/log/endings.ts'
import type { StoredJournal } from '../store/journal.ts'
import { explainFailure } from './error-ending.ts'
import type { Host } from './host.ts'
import { applyStaged } from './restore.ts'

/** Brings a verified run's staged changes over, and says in its ending how that went. */
export async function applyVerified(host: Host, journal: StoredJournal, ending: Ending): Promise<Ending> {
  try {
    const { conflicts } = await applyStaged(host.store, journal)
    const outcome =
      conflicts.length > 0
        ? `the staged changes were applied, except to ${someOf(conflicts.map(({ path }) => path))}, which had changed meanwhile`
        : 'the staged changes were applied'
    return { ...ending, detail: `${ending.detail.replace(/\.$/, '')}; ${outcome}.` }
  } catch (error) {
    return {
      reason: 'error',
      detail: `The checks passed, but applying the staged changes failed, and \`apply\` can finish it: ${explainFailure(error)}`,
    }
  }
}
