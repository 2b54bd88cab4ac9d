// The small folder that a person and a scripted model share, and the task on it.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import type { ScriptedReply } from '../../../src/main/models/script.ts'
import type { TaskDraft } from '../../../src/shared/task/task.ts'

export const RESULT = 'out/result.txt'
export const PROTECTED_FILE = 'rates.txt'
/** Nobody changes it. */
export const BYSTANDER = 'archive/letter.txt'

/** The names that the person uses, by what guards them. The model's file tools change the `shared` ones too. */
export const PLACES = {
  plain: ['notes.txt', 'inbox/a.txt', 'inbox/b.txt', 'out/mine.txt'],
  shared: ['draft.txt', 'list.txt', 'inbox/stale.txt', 'inbox/filed.txt', 'out/filed.txt'],
  'in a protected folder': ['vault/deed.txt', 'vault/will.txt', 'vault/new.txt'],
  'a protected file': [PROTECTED_FILE],
  'under test/': ['test/one.txt', 'test/two.txt'],
  'matching a protected pattern': ['door.key', 'inbox/safe.key'],
}
export type Place = keyof typeof PLACES

/** The person uses none of these names, so a command never meets a version that no snapshot has seen. */
const MADE = [RESULT, 'made/first.txt', 'made/moved.txt']
export const TAKEN = ['old/1.txt', 'old/2.txt']
const COMMAND =
  'mkdir -p made; echo made > made/first.txt; mv old/1.txt made/moved.txt; rm old/2.txt; sleep 0.05'
const CHECK = `sleep 0.03; test -s ${RESULT}`

export const FIRST_FILES = [
  'notes.txt',
  'inbox/a.txt',
  'draft.txt',
  'list.txt',
  'inbox/stale.txt',
  'inbox/filed.txt',
  'vault/deed.txt',
  'vault/will.txt',
  'test/one.txt',
  PROTECTED_FILE,
  BYSTANDER,
  ...TAKEN,
]

const writeResult: ScriptedReply = { calls: [['write_file', { path: RESULT, content: 'The result.' }]] }
const SCRIPT: ScriptedReply[] = [
  writeResult,
  { calls: [['run_command', { command: COMMAND }]] },
  {
    calls: [
      ['write_file', { path: 'draft.txt', content: 'A better draft.' }],
      ['edit_file', { path: 'list.txt', old: 'Version', new: 'Edited version' }],
      ['delete_file', { path: 'inbox/stale.txt' }],
      ['move_file', { from: 'inbox/filed.txt', to: 'out/filed.txt' }],
    ],
  },
  { text: 'Done.' },
  // For a check that fails because a fault lost the first write.
  writeResult,
]

export interface Kind {
  isStaged: boolean
  /** A command check guards `test/`, and a staged run that passes it applies itself. */
  hasCheck: boolean
}

/** Returns the task's file. */
export function writeTask(beside: string, folder: string, { isStaged, hasCheck }: Kind): string {
  mkdirSync(beside, { recursive: true })
  const [script, file] = [path.join(beside, 'script.json'), path.join(beside, 'task.json')]
  const task: TaskDraft = {
    folder,
    prompt: 'Do the job.',
    model: `script:${script}`,
    permissions: { allow: ['run_command', 'delete_file'] },
    protect: ['vault', PROTECTED_FILE, '**/*.key'],
    staged: isStaged,
    done_when: hasCheck ? [{ command: CHECK }] : [],
  }
  writeFileSync(script, JSON.stringify(SCRIPT))
  writeFileSync(file, JSON.stringify(task))
  return file
}

/** The changes in `folder` that only the model can have made. */
export const modelsWorkIn = (folder: string): string[] => [
  ...MADE.filter((name) => existsSync(path.join(folder, name))).map((name) => `added ${name}`),
  ...TAKEN.filter((name) => !existsSync(path.join(folder, name))).map((name) => `removed ${name}`),
]
