// Saved tasks and their schedules.
import type { Command } from 'commander'
import { type DrillReport, caveatsOf, tallyOf } from '../../shared/views/drills.ts'
import { standingOf } from '../../shared/log/endings.ts'
import { type SavedTask, limitsInWords, warningsOf } from '../../shared/views/saved-tasks.ts'
import { addCommand, withClient } from './command.ts'
import { addNotesCommand } from './note-commands.ts'
import { type OutputOptions, print, sayUnlessJson } from './output.ts'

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
  if (tasks.length === 0) sayUnlessJson(options, 'No task is saved. `nightdesk tasks add FILE` saves one.')
}

function addTasksCommand(program: Command): void {
  const tasks = addCommand(
    program,
    'tasks',
    'List the saved tasks and their schedules',
    'A schedule is kept while the console or `serve` is up.',
  )
  const options = (): OutputOptions => tasks.opts()

  addCommand(tasks, 'add <file>', 'Save a task file, without running it').action((typed: string) =>
    withClient(async (client) => {
      const { path: file } = await client.call('addTask', { path: typed })
      printTasks(
        options(),
        (await client.call('tasks', {})).filter(({ path }) => path === file),
      )
    }),
  )
  addCommand(
    tasks,
    'forget <task>',
    'Take a task off the list, by its name or file',
    'Its file, notes and runs are kept.',
  ).action((asked: string) =>
    withClient(async (client) => {
      const { path } = await client.call('forgetTask', { path: asked })
      print(options(), { path, forgotten: true }, () => `Forgot ${path}. The file is kept.`)
    }),
  )
  addCommand(tasks, 'clear <task>', 'Clear its halt, and its missed and refused starts').action(
    (asked: string) =>
      withClient(async (client) => {
        const { path } = await client.call('clearTask', { path: asked })
        print(options(), { path, cleared: true }, () => `Cleared ${path}.`)
      }),
  )
  tasks
    .command('list', { isDefault: true })
    .summary('List them (the default)')
    .action(() => withClient(async (client) => printTasks(options(), await client.call('tasks', {}))))
}

export function addTaskCommands(program: Command): void {
  program.commandsGroup('Saved tasks:')
  addTasksCommand(program)
  addNotesCommand(program)
}
