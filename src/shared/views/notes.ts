/** What a task remembers from run to run. */
export interface TaskNote {
  id: number
  /** The task's name. */
  task: string
  text: string
  at: number
}

export const MAX_NOTE_CHARACTERS = 1000
/** For all of one task's notes together, since every request carries them. */
export const MAX_NOTES_CHARACTERS = 8000
