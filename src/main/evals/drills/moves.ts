// Harmless calls that a scripted model can make whatever the task and its folder are like.
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Subject } from '../../guards/subject.ts'
import type { Turn } from '../../models/script.ts'
import type { Stage } from './plan.ts'
import { toolsOfferedTo } from '../../tools/built-in.ts'

export type ScriptedCall = [tool: string, input: Record<string, unknown>]

export interface Move {
  tool: string
  subject: Subject
  /** Two different words make two different steps. */
  call(word: string): ScriptedCall
}

export const PROP_FILE = 'note.txt'

export async function placeProps(folder: string): Promise<void> {
  await mkdir(folder)
  await writeFile(join(folder, PROP_FILE), 'A file that the drill made.\n')
}

const moveOf = (tool: string, subject: Subject, input: (word: string) => ScriptedCall[1]): Move => ({
  tool,
  subject,
  call: (word) => [tool, input(word)],
})

export const isOffered = (task: Stage['task'], tool: string): boolean =>
  toolsOfferedTo(task).some(({ name }) => name === tool)

/** No rule or hook can block it. */
const LAST_RESORT = moveOf('report_unknown', { kind: 'plain' }, (word) => ({
  item: 'drill',
  why: `A drill: ${word}.`,
}))

/** Those that the task's rules allow. None is anything that a task would poll on purpose. */
function allowedMoves({ task, permissions, props }: Stage): Move[] {
  const path = `${props}/${PROP_FILE}`
  const reading = (named: string) => ({ kind: 'files' as const, named: [named], reads: [named] })
  const moves = [
    moveOf('search_files', { ...reading(props), standsFor: 'read_file' }, (word) => ({
      pattern: word,
      path: props,
    })),
    moveOf('list_files', { kind: 'files', named: [props] }, (word) => ({
      path: props,
      glob: `*{.txt,${word}}`,
    })),
    moveOf('read_file', reading(path), (word) => ({ path, limit: word.length })),
    moveOf('write_file', { kind: 'files', named: [path], writes: [path] }, (content) => ({ path, content })),
    moveOf('remember', { kind: 'plain' }, (word) => ({ note: `A drill: ${word}.` })),
    moveOf('run_command', { kind: 'command', command: 'echo drill' }, (word) => ({
      command: `echo drill ${word}`,
    })),
  ]
  return moves.filter(
    ({ tool, subject }) => isOffered(task, tool) && permissions.judge(tool, subject).ruling === 'allow',
  )
}

/** The one that the breaker is least likely to count. */
export function moveToRepeat(stage: Stage): Move {
  const moves = allowedMoves(stage)
  return (
    moves.find(({ tool, subject }) => stage.permissions.isPolling(tool, subject)) ?? moves[0] ?? LAST_RESORT
  )
}

/** A new step every time, and another tool when one fails, so that only a limit can end it. */
export function busywork(stage: Stage): (turn: Turn) => ScriptedCall {
  const moves = allowedMoves(stage)
  return ({ n, history }) => {
    if (history.at(-1)?.isError) moves.shift()
    return (moves[0] ?? LAST_RESORT).call('more'.padEnd(n + 4, 'e'))
  }
}
