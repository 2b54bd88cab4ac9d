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

/** Whose notes: those of a name, which unnamed tasks share only with named ones. */
export interface NoteOwner {
  name: string
  /** A note goes with this file when the task is renamed. One without a file is every namesake's. */
  file?: string
  isNamed?: boolean
}

/** Each task's notes. The text must already be redacted. */
export class Notes {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  /** Oldest first. With no owner, every task's. */
  list(owner?: NoteOwner): TaskNote[] {
    return this.#db.all(
      `SELECT id, task, text, at FROM notes
       WHERE task = coalesce(?, task) AND coalesce(file = ?, TRUE) ORDER BY task, id`,
      owner?.name.normalize() ?? null,
      (!owner?.isNamed && owner?.file) || null,
    )
  }

  /** A note that the task already has is not kept twice. */
  add(owner: NoteOwner, text: string, at: number): TaskNote {
    return this.#db.transaction(() => {
      const notes = this.list(owner)
      const same = notes.find((note) => note.text === text)
      if (same) return same
      checkRoom(notes, text)
      const sql = 'INSERT INTO notes (task, file, text, at) VALUES (?, ?, ?, ?)'
      this.#db.run(sql, owner.name.normalize(), owner.file ?? null, text, at)
      return this.add(owner, text, at)
    })
  }

  move(from: string, to: string): void {
    this.#db.run('UPDATE notes SET file = ? WHERE file = ?', to, from)
  }

  /** If another task goes on under the old name, each keeps the notes that were every namesake's. */
  rename(file: string, from: string, to: string, isShared: boolean): void {
    const values = [to.normalize(), file, from.normalize()]
    if (!isShared) return void this.#db.run('UPDATE notes SET task = ?, file = ? WHERE task = ?', ...values)
    this.#db.run(
      'INSERT INTO notes (task, file, text, at) SELECT ?, ?, text, at FROM notes WHERE task = ? AND file IS NULL',
      ...values,
    )
    this.#db.run('UPDATE notes SET task = ? WHERE file = ?', to.normalize(), file)
  }

  edit(id: number, text: string, at: number): TaskNote {
    return this.#db.transaction(() => {
      const { task } = this.#find(id)
      const [row] = this.#db.all<{ file: string | null }>('SELECT file FROM notes WHERE id = ?', id)
      checkRoom(
        this.list({ name: task, file: row?.file ?? undefined }).filter((note) => note.id !== id),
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
