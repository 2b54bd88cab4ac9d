// The operator's changes to a task's notes.
import type { TaskNote } from '../../shared/views/notes.ts'
import { createRedactor } from '../redaction/redactor.ts'
import { checkNoteLength } from '../store/notes.ts'
import type { Host } from '../runs/host.ts'

/** A task's own secrets and personal data are masked when a run loads the note. */
function fitToKeep(typed: string): Promise<string> {
  const text = typed.trim().replaceAll('\r\n', '\n').toWellFormed()
  checkNoteLength(text)
  return createRedactor({ secrets: [], personal: [] }).redact(text)
}

export const addNote = async ({ store, clock }: Host, task: string, text: string): Promise<TaskNote> =>
  store.notes.add(task, await fitToKeep(text), clock.now())

export const editNote = async ({ store, clock }: Host, id: number, text: string): Promise<TaskNote> =>
  store.notes.edit(id, await fitToKeep(text), clock.now())
