import { BUILT_IN_TOOLS } from '../tools/built-in.ts'
import type { Handlers } from '../../shared/api/method.ts'
import type { Records } from '../store/reader.ts'
import { TASKS_API } from '../../shared/api/tasks.ts'
import { addTask, findSaved, lookAt, lookAtAll } from './saved.ts'
import { browse, checkTask, saveTask, suggestPresets } from './editing.ts'
import { type NoteOwner, checkNoteLength } from '../store/notes.ts'
import { clearTask, listTasks } from './inventory.ts'
import { createRedactor } from '../redaction/redactor.ts'
import { listExamples } from './examples.ts'
import { retryItems } from './new-items.ts'
import { loadTask, readTaskDraft } from './task-file.ts'
import { typedPath } from '../workspace/files.ts'
import { requireSdk } from '../guests/sdk/install.ts'

export function handlersFor(records: Records): Handlers<typeof TASKS_API> {
  const { store } = records
  function withSaved(asked: string, change: (path: string) => void): { path: string } {
    const path = findSaved(store, asked)
    change(path)
    return { path }
  }

  /** A name that is not one saved task's stands for all that have it. */
  function ownerOf(name: string, path?: string): NoteOwner {
    const [only, other] = lookAtAll(store, records.clock.now()).filter((saved) =>
      path ? saved.path === path : saved.name === name,
    )
    return only && !other ? { name: only.name, file: only.path, isNamed: only.isNamed } : { name }
  }

  return {
    examples: listExamples,
    fileTools: () =>
      BUILT_IN_TOOLS.flatMap(({ name, doing, governs }) => (doing && governs ? [{ name, doing }] : [])),
    agentSdk: () => ({ version: requireSdk().version }),
    browse: ({ path }) => browse(path),
    readTask: ({ path }) => ({ path: typedPath(path), draft: readTaskDraft(typedPath(path)) }),
    checkTask: ({ path, draft }) => checkTask(records, draft, path),
    presets: ({ path, folder }) => suggestPresets(records, folder, path),
    async saveTask({ path, draft, base }) {
      const file = await saveTask(records, draft, path, base)
      addTask(records, file)
      return { path: file }
    },

    tasks: () => listTasks(records),
    findTask({ task }) {
      const path = findSaved(store, task)
      return { path, name: lookAt(store, path, records.clock.now()).name }
    },
    addTask: ({ path }) => ({ path: addTask(records, typedPath(path)) }),
    forgetTask: ({ path }) => withSaved(path, (file) => store.tasks.forget(file)),
    clearTask: ({ path }) => withSaved(path, (file) => clearTask(records, file)),
    async retryItems({ path, items }) {
      const file = findSaved(store, path)
      return { path: file, items: await retryItems(records, loadTask(file), file, items) }
    },
    notes: ({ task, path }) => store.notes.list(task === undefined ? undefined : ownerOf(task, path)),
    async addNote({ task, path, text }) {
      const { file } = ownerOf(task, path)
      // A file in the tasks folder is followed only once it has a record.
      if (file) store.tasks.add(file)
      return store.notes.add(ownerOf(task, path), await fitToKeep(text), records.clock.now())
    },
    editNote: async ({ id, text }) => store.notes.edit(id, await fitToKeep(text), records.clock.now()),
    deleteNote: ({ id }) => store.notes.remove(id),
  }
}

/** A task's own secrets and personal data are masked when a run loads the note. */
function fitToKeep(typed: string): Promise<string> {
  const text = typed.trim().replaceAll('\r\n', '\n').toWellFormed()
  checkNoteLength(text)
  return createRedactor({ secrets: [], personal: [] }).redact(text)
}
