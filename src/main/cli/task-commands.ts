// Saved tasks, their schedules, and what they remember between runs.
import { type Command, InvalidArgumentError } from 'commander'
import { dateAndTime, iso } from '../../shared/text/format.ts'
import { type DrillReport, caveatsOf, tallyOf } from '../../shared/views/drills.ts'
import { someOf } from '../../shared/views/account.ts'
import { ONLY_NEW } from '../../shared/views/recurring.ts'
import { type SavedTask, limitsInWords, nextInWords, warningsOf } from '../../shared/views/saved-tasks.ts'
import { addCommand, client } from './command.ts'
import { print, printList } from './output.ts'
import type { TaskNote } from '../../shared/views/notes.ts'

function drillText(drill: DrillReport | null): string {
  if (!drill) return 'never drilled'
  const result = `${drill.passed ? 'passed' : 'FAILED'} ${dateAndTime(drill.at)}: ${tallyOf(drill.results)}.`
  return [result, ...caveatsOf(drill, dateAndTime)].join(' ')
}

/** With what it needs and the service lacks. */
type ListedTask = SavedTask & { lacks: string[] }

function taskText(task: ListedTask): string {
  const { name, path, outline, problem, schedule, next, last } = task
  const caveat = next?.at && task.lacks.length > 0 ? ', if the service gets what it lacks' : ''
  const lines = [
    problem && problem !== next?.why && `Cannot run: ${problem}`,
    outline && `Stops at  ${limitsInWords(outline.limits).join(', ')}`,
    outline && `Check     ${outline.checks.join('; ') || 'NONE: nothing checks the result'}`,
    outline?.onlyNew && `Items     ${ONLY_NEW}`,
    schedule && `Schedule  ${schedule}${next ? `. ${nextInWords(next, dateAndTime)}${caveat}` : ''}`,
    last && `Last run  ${last.run} ${last.standing}: ${last.detail}`,
    `Drill     ${drillText(task.drill)}`,
    ...[...warningsOf(task, dateAndTime), ...task.lacks.filter((lack) => !next?.why?.includes(lack))].map(
      (warning) => `! ${warning}`,
    ),
  ]
  return [`${name}  (${path})`, ...lines.filter(Boolean).map((line) => `  ${line}`), ''].join('\n')
}

function taskJson({ outline, nextAt, next, missed, refused, drill, ...task }: ListedTask) {
  const { timeMs, stepsPerItem, ...limits } = outline?.limits ?? {}
  return {
    ...task,
    folder: outline?.folder ?? null,
    limits: outline && { ...limits, time_ms: timeMs, steps_per_item: stepsPerItem },
    tools: outline?.tools ?? null,
    checks: outline?.checks ?? null,
    only_new: outline?.onlyNew ?? null,
    drill: drill && {
      at: iso(drill.at),
      passed: drill.passed,
      passed_at: drill.passedAt === null ? null : iso(drill.passedAt),
      changed: drill.changed,
      results: drill.results,
    },
    next_at: nextAt && iso(nextAt),
    next: next && { ...next, at: next.at && iso(next.at) },
    missed: missed && { ...missed, at: iso(missed.at) },
    refused: refused && { ...refused, at: iso(refused.at) },
  }
}

const withLacks = async (task: SavedTask): Promise<ListedTask> => ({
  ...task,
  lacks: await client.call('serviceLacks', { path: task.path }),
})

function addTasksCommand(program: Command): void {
  const tasks = addCommand(
    program,
    'tasks',
    'List the saved tasks and their schedules',
    'A schedule is kept while the service, the console or `serve` is up.',
  )
  const list = async (saved: SavedTask[]): Promise<void> =>
    printList(
      tasks.opts(),
      await Promise.all(saved.map(withLacks)),
      taskText,
      'No task is saved. `nightdesk tasks add FILE` saves one.',
      taskJson,
    )

  addCommand(tasks, 'add <file>', 'Save a task file, without running it').action(async (typed: string) => {
    const { path: file } = await client.call('addTask', { path: typed })
    await list((await client.call('tasks', {})).filter(({ path }) => path === file))
  })
  addCommand(
    tasks,
    'forget <task>',
    'Take a task off the list, by its name or file',
    'Its file, notes and runs are kept.',
  ).action(async (asked: string) => {
    const { path } = await client.call('forgetTask', { path: asked })
    print(tasks.opts(), { path, forgotten: true }, () => `Forgot ${path}. The file is kept.`)
  })
  addCommand(tasks, 'clear <task>', 'Clear its hold, and its missed and refused starts').action(
    async (asked: string) => {
      const { path } = await client.call('clearTask', { path: asked })
      print(tasks.opts(), { path, cleared: true }, () => `Cleared ${path}.`)
    },
  )
  addCommand(
    tasks,
    'retry <task> [files...]',
    'Have the next run take files that only_new would skip',
    "Give their paths in the task's folder. With none, it takes every one that was reported unknown.",
  ).action(async (asked: string, files: string[]) => {
    const retried = await client.call('retryItems', { path: asked, items: files })
    print(tasks.opts(), retried, () =>
      retried.items.length > 0
        ? `The next run takes ${someOf(retried.items)} again.`
        : 'It skips no file that was reported unknown.',
    )
  })
  tasks
    .command('list', { isDefault: true })
    .summary('List them (the default)')
    .action(async () => list(await client.call('tasks', {})))
}

function parseId(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('It must be a number from `nightdesk notes`.')
  return Number(text)
}

const noteText = ({ id, task, text }: TaskNote): string => `${id}  ${task}: ${text}`
const noteJson = (note: TaskNote) => ({ ...note, at: iso(note.at) })

function addNotesCommand(program: Command): void {
  const notes = addCommand(program, 'notes', 'List and change what tasks remember between runs')
  const show = (done: string, note: TaskNote): void =>
    print(notes.opts(), noteJson(note), () => `${done} ${noteText(note)}`)

  addCommand(notes, 'add <task> <text...>', 'Give a saved task a note').action(
    async (asked: string, words: string[]) => {
      const { name, path } = await client.call('findTask', { task: asked })
      show('Added', await client.call('addNote', { task: name, path, text: words.join(' ') }))
    },
  )
  addCommand(notes, 'edit', "Replace a note's text")
    .argument('<id>', 'its number', parseId)
    .argument('<text...>')
    .action(async (id: number, words: string[]) => {
      show('Changed', await client.call('editNote', { id, text: words.join(' ') }))
    })
  addCommand(notes, 'delete', 'Delete a note')
    .argument('<id>', 'its number', parseId)
    .action(async (id: number) => show('Deleted', await client.call('deleteNote', { id })))
  notes
    .command('list [task]', { isDefault: true })
    .summary("List every task's notes, or one's (the default)")
    .action(async (asked?: string) => {
      let found = await client.call('notes', { task: asked })
      if (asked !== undefined && found.length === 0) {
        const { name, path } = await client.call('findTask', { task: asked })
        found = await client.call('notes', { task: name, path })
      }
      printList(notes.opts(), found, noteText, 'There are no notes.', noteJson)
    })
}

export function addTaskCommands(program: Command): void {
  program.commandsGroup('Saved tasks:')
  addTasksCommand(program)
  addNotesCommand(program)
}
