// What the fixture's runs do. Between them they use each part of the store.
import { readFileSync } from 'node:fs'
import { packagePath } from '../../src/main/package-paths.ts'
import type { ScriptedReply } from '../../src/main/models/script.ts'
import type { TaskDraft } from '../../src/shared/task/task.ts'

interface Job {
  files: Record<string, string | Buffer>
  task: Partial<TaskDraft>
  /** Replies, or the source of a module. */
  script: ScriptedReply[] | string
}

const call = (tool: string, input: Record<string, unknown>): ScriptedReply => ({ calls: [[tool, input]] })
const PAGES = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h']

export const JOBS: Record<string, Job> = {
  renames: {
    files: {
      'scan-1.txt': 'Rope, 41.5 kg\r\n',
      'scan-2.gif': readFileSync(packagePath('test/fixtures/documents/corner.gif')),
    },
    task: { items: { files: 'scan-*', renamed_to: '^(rope|corner)' } },
    script: [
      call('read_file', { path: 'scan-1.txt' }),
      call('read_file', { path: 'scan-2.gif' }),
      call('remember', { note: 'Weights are in kilograms.' }),
      call('move_file', { from: 'scan-1.txt', to: 'rope_41.5kg.txt' }),
      call('move_file', { from: 'scan-2.gif', to: 'corner.gif' }),
    ],
  },
  command: {
    files: { 'stock.txt': 'rope\nice\n', 'old.txt': 'Out of date, café.\n' },
    task: { permissions: { allow: 'run_command' }, done_when: { command: 'test ! -e old.txt' } },
    script: [
      call('run_command', { command: 'sort -o stock.txt stock.txt' }),
      // This one waits for approval.
      call('delete_file', { path: 'old.txt' }),
    ],
  },
  compaction: {
    files: Object.fromEntries(
      PAGES.map((page) => [`${page}.txt`, `Page ${page} of the ledger.\n`.repeat(100)]),
    ),
    task: { limits: { context: 6000 } },
    script: [
      ...PAGES.map((page) => call('read_file', { path: `${page}.txt` })),
      call('write_file', { path: 'notes/read.txt', content: 'All read.\n' }),
    ],
  },
  separately: {
    files: { 'ice.txt': 'Ice\n', 'diesel.txt': 'Diesel\n' },
    task: { prompt: 'File <{item}>.', items: { files: '*.txt', renamed_to: '^filed/', separately: true } },
    script: `export default ({ prompt }) => {
      const from = /<(.+?)>/.exec(prompt)[1]
      return { calls: [['move_file', { from, to: 'filed/' + from }]] }
    }`,
  },
  staged: {
    files: { 'prices.csv': 'ice,40\n' },
    task: { staged: true },
    script: [call('edit_file', { path: 'prices.csv', old: 'ice', new: 'crushed ice' })],
  },
}

export const SUITE = { trials: 2, cases: [{ task: 'staged/task.json', graders: [{ max_steps: 5 }] }] }
