import type { Handlers } from '../../shared/api/method.ts'
import type { SERVICE_API } from '../../shared/api/service.ts'
import { orProblem } from '../../shared/text/errors.ts'
import type { Records } from '../store/reader.ts'
import { checkDraft, fileOfDraft, readTaskDraft } from '../tasks/task-file.ts'
import { install, statusOf, uninstall } from './install.ts'

export function handlersFor({ store: { home } }: Records): Handlers<typeof SERVICE_API> {
  return {
    service: () => statusOf(home),
    installService: () => install(home),
    uninstallService: () => uninstall(home),
    async serviceLacks({ path, draft }) {
      const file = fileOfDraft(home, path)
      // What is wrong with the task itself is said elsewhere.
      const checked = orProblem(() => checkDraft(draft ?? readTaskDraft(file), file)).value
      if (!checked || 'problems' in checked) return []
      return (await import('./lacks.ts')).lacksOf(home, checked.task)
    },
  }
}
