import { Refusal } from '../../shared/text/errors.ts'
import { formatCount } from '../../shared/text/format.ts'
import { MAX_NOTES_CHARACTERS, MAX_NOTE_CHARACTERS, type TaskNote } from '../../shared/views/notes.ts'
import type { Database } from './database.ts'

export function checkNoteLength(text: string): void {
  if (!text) throw new Refusal('A note cannot be empty.')
  if (text.length > MAX_NOTE_CHARACTERS)
    throw new Refusal(
      `A note can have at most ${formatCount(MAX_NOTE_CHARACTERS)} characters, and this has ${formatCount(text.length)}.`,
    )
}

function checkRoom(others: TaskNote[], text: string): void {
  checkNoteLength(text)
  const left = MAX_NOTES_CHARACTERS - others.reduce((sum, note) => sum + note.text.length, 0)
  if (text.length > left)
    throw new Refusal(
      `This task's notes are full: ${formatCount(left)} of ${formatCount(MAX_NOTES_CHARACTERS)} characters are left, so this was not saved. The operator can shorten or delete notes.`,
    )
}

/** Each task's notes, by its name. The text must already be redacted. */
export class Notes {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  /** Oldest first. With no name, every task's. */
  list(task?: string): TaskNote[] {
    return this.#db.all(
      'SELECT id, task, text, at FROM notes WHERE task = coalesce(?, task) ORDER BY task, id',
      task?.normalize() ?? null,
    )
  }

  /** A note that the task already has is not kept twice. */
  add(name: string, text: string, at: number): TaskNote {
    const task = name.normalize()
    return this.#db.transaction(() => {
      const notes = this.list(task)
      const same = notes.find((note) => note.text === text)
      if (same) return same
      checkRoom(notes, text)
      this.#db.run('INSERT INTO notes (task, text, at) VALUES (?, ?, ?)', task, text, at)
      return this.add(task, text, at)
    })
  }

  edit(id: number, text: string, at: number): TaskNote {
    return this.#db.transaction(() => {
      const { task } = this.#find(id)
      checkRoom(
        this.list(task).filter((note) => note.id !== id),
        text,
      )
      this.#db.run('UPDATE notes SET text = ?, at = ? WHERE id = ?', text, at, id)
      return { id, task, text, at }
    })
  }

  remove(id: number): TaskNote {
    const note = this.#find(id)
    this.#db.run('DELETE FROM notes WHERE id = ?', id)
    return note
  }

  #find(id: number): TaskNote {
    const [note] = this.#db.all<TaskNote>('SELECT id, task, text, at FROM notes WHERE id = ?', id)
    if (!note) throw new Refusal(`There is no note ${id}. It may have been deleted.`)
    return note
  }
}
