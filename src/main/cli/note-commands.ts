// What tasks remember between runs.
import { type Command, InvalidArgumentError } from 'commander'
import type { TaskNote } from '../../shared/views/notes.ts'
import { addCommand, withClient } from './command.ts'
import { print, sayUnlessJson } from './output.ts'

function parseId(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('It must be a number from `nightdesk notes`.')
  return Number(text)
}

export function addNotesCommand(program: Command): void {
  const notes = addCommand(program, 'notes', 'List and change what tasks remember between runs')
  const show = (note: TaskNote, done = ''): void =>
    print(
      notes.opts(),
      { ...note, at: new Date(note.at).toISOString() },
      () => `${done}${note.id}  ${note.task}: ${note.text}`,
    )

  addCommand(notes, 'add <task> <text...>', 'Give a saved task a note').action(
    (asked: string, words: string[]) =>
      withClient(async (client) => {
        const { name } = await client.call('findTask', { task: asked })
        show(await client.call('addNote', { task: name, text: words.join(' ') }), 'Added ')
      }),
  )
  addCommand(notes, 'edit', "Replace a note's text")
    .argument('<id>', 'its number', parseId)
    .argument('<text...>')
    .action((id: number, words: string[]) =>
      withClient(async (client) => {
        show(await client.call('editNote', { id, text: words.join(' ') }), 'Changed ')
      }),
    )
  addCommand(notes, 'delete', 'Delete a note')
    .argument('<id>', 'its number', parseId)
    .action((id: number) =>
      withClient(async (client) => show(await client.call('deleteNote', { id }), 'Deleted ')),
    )
  notes
    .command('list [task]', { isDefault: true })
    .summary("List every task's notes, or one's (the default)")
    .action((asked?: string) =>
      withClient(async (client) => {
        let found = await client.call('notes', { task: asked })
        if (asked !== undefined && found.length === 0) {
          const { name } = await client.call('findTask', { task: asked })
          found = await client.call('notes', { task: name })
        }
        for (const note of found) show(note)
        if (found.length === 0) sayUnlessJson(notes.opts(), 'There are no notes.')
      }),
    )
}
