// Which task a file holds, so that its notes, holds and finished items follow it when it is renamed or moved.
import { existsSync, statSync } from 'node:fs'
import type { Task } from '../../shared/task/task.ts'
import { sha256 } from '../store/blobs.ts'
import type { Identity } from '../store/saved-tasks.ts'
import type { Store } from '../store/store.ts'

const traitsOf = ({ name, folder, prompt }: Task) => ({
  name,
  folder,
  prompt: sha256(Buffer.from(prompt)),
})

/** The number alone is soon given to another file. */
function inodeOf(file: string): string | undefined {
  const stats = statSync(file, { bigint: true, throwIfNoEntry: false })
  return stats?.birthtimeNs ? `${stats.dev}-${stats.ino}-${stats.birthtimeNs}` : undefined
}

/** As it was last seen. Release 0.1.0 kept no such record, so its last run stands in. */
export function identityOf({ tasks, log }: Store, file: string): Identity | undefined {
  const seen = tasks.seenAs(file)
  const last = seen ? undefined : tasks.lastRunOf(file)
  const start = last && log.eventAt(last.run, 1)
  return start?.type === 'run.started' ? { ...traitsOf(start.task), formerFiles: [] } : seen
}

function isSameTask(gone: Identity, found: Identity): boolean {
  if (found.inode && found.inode === gone.inode) return true
  const hasName = gone.name === found.name
  const hasPrompt = gone.prompt === found.prompt
  if (hasName && found.isNamed) return true
  return gone.folder === found.folder
    ? hasName || hasPrompt
    : hasName && hasPrompt && !existsSync(gone.folder)
}

/** Only from a file that is gone, so a copy takes nothing, and only to a file with no runs of its own. */
export function followMove(store: Store, file: string, task: Task, isNamed: boolean): void {
  const { tasks } = store
  if (!existsSync(file) || tasks.lastRunOf(file) || tasks.keptHoldOf(file)) return
  const found = { ...traitsOf(task), isNamed, inode: inodeOf(file), formerFiles: [] }
  for (const { file: other } of tasks.list().toReversed()) {
    const gone = existsSync(other) ? undefined : identityOf(store, other)
    if (!gone || !isSameTask(gone, found)) continue
    store.db.syncedTransaction(() => {
      if (!tasks.move(other, file)) return
      tasks.see(file, { ...gone, formerFiles: [...new Set([...gone.formerFiles, other])] })
      store.notes.move(other, file)
    })
    return
  }
}

/** Records what a saved file holds now, and carries what it had under another name over to this one. */
export function noteIdentity(store: Store, file: string, task: Task, isNamed: boolean): void {
  const { tasks } = store
  const before = identityOf(store, file)
  const now: Identity = {
    ...traitsOf(task),
    isNamed,
    inode: inodeOf(file),
    webhook: task.notify.webhook,
    formerFiles: before?.formerFiles ?? [],
  }
  if (!existsSync(file) || !tasks.has(file) || JSON.stringify(now) === JSON.stringify(before)) return
  store.db.syncedTransaction(() => {
    const oldName = identityOf(store, file)?.name
    tasks.see(file, now)
    if (oldName === undefined || oldName === now.name) return
    const isShared = tasks.list().some((other) => identityOf(store, other.file)?.name === oldName)
    store.notes.rename(file, oldName, now.name, isShared)
    tasks.rename(file, now.name)
  })
}

/** The name and the file under which things are kept now for a task that a run knows by these. */
export function keptUnder(store: Store, name: string, file: string): { name: string; file: string } {
  const { tasks } = store
  const present = existsSync(file)
    ? file
    : tasks.list().find((other) => tasks.seenAs(other.file)?.formerFiles.includes(file))?.file
  return present ? { name: identityOf(store, present)?.name ?? name, file: present } : { name, file }
}
