// Saved tasks and their notes.
import { type Command, InvalidArgumentError } from 'commander'
import { type DrillReport, caveatsOf, tallyOf } from '../../shared/drills.ts'
import { standingOf } from '../../shared/endings.ts'
import type { TaskNote } from '../../shared/notes.ts'
import { type SavedTask, limitsInWords, warningsOf } from '../../shared/saved-tasks.ts'
import { addCommand, withHost } from './command.ts'
import { type OutputOptions, print, printList } from './output.ts'

const when = (at: number): string =>
  new Date(at).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' })
const iso = (at: number): string => new Date(at).toISOString()

function drillText(drill: DrillReport | null): string {
  if (!drill) return 'never drilled'
  const verdict = `${drill.passed ? 'passed' : 'FAILED'} ${when(drill.at)}: ${tallyOf(drill.results)}.`
  return [verdict, ...caveatsOf(drill, when)].join(' ')
}

function taskText(task: SavedTask): string {
  const { name, path, outline, problem, schedule, nextAt, last } = task
  const lines = [
    problem && `Cannot run: ${problem}`,
    outline && `Stops at  ${limitsInWords(outline.limits).join(', ')}`,
    outline && `Check     ${outline.checks.join('; ') || 'NONE: nothing checks the result'}`,
    schedule && `Schedule  ${schedule}${nextAt && !task.held ? `, next ${when(nextAt)}` : ''}`,
    last && `Last run  ${last.run} ${standingOf(last)}: ${last.detail}`,
    `Drill     ${drillText(task.drill)}`,
    ...warningsOf(task, when).map((warning) => `! ${warning}`),
  ]
  return [`${name}  (${path})`, ...lines.filter(Boolean).map((line) => `  ${line}`), ''].join('\n')
}

function taskJson({ outline, nextAt, missed, refused, drill, ...task }: SavedTask) {
  const { timeMs, stepsPerItem, ...limits } = outline?.limits ?? {}
  return {
    ...task,
    folder: outline?.folder ?? null,
    limits: outline && { ...limits, time_ms: timeMs, steps_per_item: stepsPerItem },
    tools: outline?.tools ?? null,
    checks: outline?.checks ?? null,
    drill: drill && {
      at: iso(drill.at),
      passed: drill.passed,
      passed_at: drill.passedAt === null ? null : iso(drill.passedAt),
      changed: drill.changed,
      results: drill.results,
    },
    next_at: nextAt && iso(nextAt),
    missed: missed && { ...missed, at: iso(missed.at) },
    refused: refused && { ...refused, at: iso(refused.at) },
  }
}

function printTasks(options: OutputOptions, tasks: SavedTask[]): void {
  for (const task of tasks) print(options, taskJson(task), () => taskText(task))
  if (tasks.length === 0)
    printList(options, [], String, 'No task is saved. `nightdesk tasks add FILE` saves one.')
}

function addTasksCommand(program: Command): void {
  const tasks = addCommand(
    program,
    'tasks',
    'List the saved tasks and their schedules',
    'A schedule is kept while the console or `serve` is up.',
  )
  const options = (): OutputOptions => tasks.opts()
  const operations = async () => ({
    ...(await import('../runs/tasks/saved.ts')),
    ...(await import('../runs/tasks/inventory.ts')),
  })

  addCommand(tasks, 'add <file>', 'Save a task file, without running it').action((typed: string) =>
    withHost(async (host) => {
      const { addTask, listTasks } = await operations()
      const file = addTask(host, typed)
      printTasks(
        options(),
        listTasks(host).filter(({ path }) => path === file),
      )
    }),
  )
  addCommand(
    tasks,
    'forget <task>',
    'Take a task off the list, by its name or file',
    'Its file, notes and runs are kept.',
  ).action((asked: string) =>
    withHost(async ({ store }) => {
      const path = (await operations()).findSaved(store, asked)
      store.tasks.forget(path)
      print(options(), { path, forgotten: true }, () => `Forgot ${path}. The file is kept.`)
    }),
  )
  addCommand(tasks, 'clear <task>', 'Clear its halt, and its missed and refused starts').action(
    (asked: string) =>
      withHost(async (host) => {
        const { findSaved, clearTask } = await operations()
        const path = findSaved(host.store, asked)
        clearTask(host, path)
        print(options(), { path, cleared: true }, () => `Cleared ${path}.`)
      }),
  )
  tasks
    .command('list', { isDefault: true })
    .summary('List them (the default)')
    .action(() => withHost(async (host) => printTasks(options(), (await operations()).listTasks(host))))
}

function parseId(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('It must be a number from `nightdesk notes`.')
  return Number(text)
}

function addNotesCommand(program: Command): void {
  const notes = addCommand(program, 'notes', 'List and change what tasks remember between runs')
  const show = (note: TaskNote, done = ''): void =>
    print(notes.opts(), { ...note, at: iso(note.at) }, () => `${done}${note.id}  ${note.task}: ${note.text}`)

  addCommand(notes, 'add <task> <text...>', 'Give a saved task a note').action(
    (asked: string, words: string[]) =>
      withHost(async (host) => {
        const { findSaved, readSaved } = await import('../runs/tasks/saved.ts')
        const { addNote } = await import('../runs/notes.ts')
        show(await addNote(host, readSaved(findSaved(host.store, asked)).name, words.join(' ')), 'Added ')
      }),
  )
  addCommand(notes, 'edit', "Replace a note's text")
    .argument('<id>', 'its number', parseId)
    .argument('<text...>')
    .action((id: number, words: string[]) =>
      withHost(async (host) => {
        const { editNote } = await import('../runs/notes.ts')
        show(await editNote(host, id, words.join(' ')), 'Changed ')
      }),
    )
  addCommand(notes, 'delete', 'Delete a note')
    .argument('<id>', 'its number', parseId)
    .action((id: number) => withHost(({ store }) => show(store.notes.remove(id), 'Deleted ')))
  notes
    .command('list [task]', { isDefault: true })
    .summary("List every task's notes, or one's (the default)")
    .action((asked?: string) =>
      withHost(async ({ store }) => {
        let found = store.notes.list(asked)
        if (asked !== undefined && found.length === 0) {
          const { findSaved, readSaved } = await import('../runs/tasks/saved.ts')
          found = store.notes.list(readSaved(findSaved(store, asked)).name)
        }
        for (const note of found) show(note)
        if (found.length === 0) printList(notes.opts(), [], String, 'There are no notes.')
      }),
    )
}

export function addTaskCommands(program: Command): void {
  program.commandsGroup('Saved tasks:')
  addTasksCommand(program)
  addNotesCommand(program)
}
