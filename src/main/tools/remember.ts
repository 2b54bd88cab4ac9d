import { z } from 'zod'
import { Refusal } from '../../shared/text/errors.ts'
import { MAX_NOTE_CHARACTERS } from '../../shared/views/notes.ts'
import { ToolFailure } from '../engine/tool.ts'
import { defineTool, plainAction } from './define-tool.ts'

export const remember = defineTool({
  name: 'remember',
  byDefault: 'allow',
  traits: { verb: 'Remember:', done: 'Remembered:', subject: ['{note}'], gives: 'echo', isAside: true },
  description: 'Keep one short, lasting fact for later runs of this task. Not for progress or secrets.',
  input: z.strictObject({ note: z.string().trim().min(1).max(MAX_NOTE_CHARACTERS) }),
  prepare: ({ note }, context) =>
    plainAction(
      'Keep a note for later runs',
      note,
      {
        impossible:
          'Undo does not take a note back. Delete it under Tasks, or with `nightdesk notes delete`.',
      },
      async () => {
        try {
          await context.keepNote(note.toWellFormed())
        } catch (error) {
          throw error instanceof Refusal ? new ToolFailure(error.message) : error
        }
        return { text: 'Noted.' }
      },
    ),
})
