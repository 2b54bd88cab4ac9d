import { z } from 'zod'
import { Refusal } from '../../shared/text/errors.ts'
import { MAX_NOTE_CHARACTERS } from '../../shared/views/notes.ts'
import { type Tool, ToolFailure } from '../engine/tool.ts'
import { defineTool, plainAction } from './define-tool.ts'

/** `keep` redacts and stores the note, or throws a Refusal. */
export function remember(keep: (note: string) => Promise<unknown>): Tool {
  return defineTool({
    name: 'remember',
    description: 'Keep one short, lasting fact for later runs of this task. Not for progress or secrets.',
    input: z.strictObject({ note: z.string().trim().min(1).max(MAX_NOTE_CHARACTERS) }),
    prepare: ({ note }) =>
      plainAction('Keep a note for later runs', note, async () => {
        try {
          await keep(note.toWellFormed())
        } catch (error) {
          throw error instanceof Refusal ? new ToolFailure(error.message) : error
        }
        return { text: 'Noted.' }
      }),
  })
}
