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
  /** Commands that a person gives once it has ended. The run's id goes after the first word. */
  afterwards?: [command: string, ...args: string[]][]
}

const call = (tool: string, input: Record<string, unknown>): ScriptedReply => ({ calls: [[tool, input]] })
export const ANSWER = 'Crushed'
const PAGES = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h']
const LEDGER_ROWS = Array.from({ length: 60 }, (_, i) => `old-${i}.txt,Supplier ${i},${i}.50\r\n`)
const record = (item: string, supplier: string, total: string): ScriptedReply =>
  call('record_item', { item, values: { supplier, total } })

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
    script: `export default ({ n, prompt }) => {
      const from = /<(.+?)>/.exec(prompt)[1]
      const call = [['read_file', { path: from }], ['move_file', { from, to: 'filed/' + from }]][n - 1]
      return call ? { calls: [call] } : { text: 'Filed.' }
    }`,
  },
  staged: {
    files: { 'prices.csv': 'ice,40\n' },
    task: { staged: true },
    script: [call('edit_file', { path: 'prices.csv', old: 'ice', new: 'crushed ice' })],
  },
  fields: {
    files: {
      'in/a.txt': 'Harbour Ice\nTotal 40.00\n',
      'in/b.txt': 'Rope Works\nTotal 12.75\n',
      'in/c.txt': 'Torn off.\n',
      // Long enough for its later versions to be kept as deltas.
      'ledger.csv': ['file,supplier,total\r\n', ...LEDGER_ROWS].join(''),
    },
    task: {
      items: {
        files: 'in/?.txt',
        fields: { supplier: 'text', total: 'money' },
        rename: '{supplier}_{total}',
        table: 'ledger.csv',
        max_unknown: 1,
        only_new: true,
      },
    },
    script: [
      call('read_file', { path: 'in/a.txt' }),
      record('in/a.txt', 'Harbour Ice', '40.00'),
      call('read_file', { path: 'in/b.txt' }),
      // This total is flagged, and then corrected.
      record('in/b.txt', 'Rope Works', '21.75'),
      call('read_file', { path: 'in/c.txt' }),
      call('report_unknown', { item: 'in/c.txt', why: 'It has no total.' }),
    ],
    afterwards: [['correct', 'in/b.txt', 'total=12.75']],
  },
  question: {
    files: { 'order.txt': 'Ice\n' },
    task: {},
    script: [
      call('ask_operator', { question: 'Crushed or cubed?', choices: [ANSWER, 'Cubed'] }),
      call('write_file', { path: 'order.txt', content: 'Crushed\n', append: true }),
    ],
    afterwards: [['undo'], ['redo']],
  },
  halted: {
    files: { 'tide.txt': 'Low\n' },
    task: {},
    script: [
      call('write_file', { path: 'waiting.txt', content: 'For the tide.\n' }),
      ...PAGES.map(() => call('read_file', { path: 'tide.txt' })),
    ],
  },
  background: {
    files: { 'crates.txt': 'Nine\n' },
    task: { permissions: { allow: 'run_command' } },
    script: [
      call('run_command', { command: 'mv crates.txt counted.txt; sleep 600', background: true }),
      call('run_command', { command: 'until test -e counted.txt; do sleep 0.1; done' }),
    ],
  },
}

export const SUITE = { trials: 2, cases: [{ task: 'staged/task.json', graders: [{ max_steps: 5 }] }] }
