// Items that each add a row to one table: what undo keeps of a growing file, and whether an item gets dearer.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { csvRows } from '../../src/main/fields/csv-rows.ts'
import { formatCount } from '../../src/shared/text/format.ts'
import type { Bench, Figure, Measure } from '../measure.ts'
import type { Call } from '../soak/stand-in.ts'
import { oneByOne, runClerk } from '../support/clerk.ts'
import { megabytesIn } from '../support/store-size.ts'

/** 25 MB for 4,000 items. An empty store takes most of the first megabyte. */
const megabytesFor = (items: number): number => 1 + (24 * items) / 4000
const SUPPLIERS = ['Moran Bros', 'Keane Shellfish', 'Walsh Seafoods', 'Burke Farms', 'Quay Ice', 'Pier Fuel']
const FIELDS = { supplier: 'text', date: 'date', total: 'money' } as const
const PROMPT = 'Read the supplier, date and total from the receipt {item}.'

function valuesOf(item: string) {
  const n = Number(/\d+/.exec(item)?.[0])
  return {
    supplier: SUPPLIERS[((n * n) % 101) % SUPPLIERS.length],
    date: new Date(Date.UTC(2026, 0, 1 + ((n * 31) % 365))).toISOString().slice(0, 10),
    total: ((100 + ((n * 7919) % 99_991)) / 100).toFixed(2),
  }
}

function receipts(bench: Bench, count: number): string {
  const folder = bench.scratch()
  for (let n = 1; n <= count; n++) {
    const name = `scan-${String(n).padStart(4, '0')}.txt`
    const { supplier, date, total } = valuesOf(name)
    const text = `${supplier}\nReceipt ${n}\nDate: ${date}\nGoods as ordered\nTotal: ${total}\nPaid by card. Thank you.\n`
    writeFileSync(path.join(folder, name), text)
  }
  return folder
}

interface Job {
  task: { prompt: string; items: object; append_only?: string[] }
  table: string
  settle: (item: string) => Call[]
}

const withFields = (table: string): Job => ({
  task: { prompt: PROMPT, items: { fields: FIELDS, rename: '{supplier}_{date}_{total}', table } },
  table,
  settle: (item) => [['record_item', { item, values: valuesOf(item) }]],
})

const WITH_FILE_TOOLS: Job = {
  task: {
    prompt: `${PROMPT} Rename it after them, and add its row to receipts.csv.`,
    items: { renamed_to: '_.+_' },
    append_only: ['receipts.csv'],
  },
  table: 'receipts.csv',
  settle(item) {
    const values = Object.values(valuesOf(item))
    const to = `${values.join('_')}.txt`
    return [
      ['move_file', { from: item, to }],
      ['write_file', { path: 'receipts.csv', content: `${[to, ...values].join()}\n`, append: true }],
    ]
  },
}

/** The CPU is that of the second tenth of the items, when the process has warmed up, and of the last. */
async function addRows(bench: Bench, { task, table, settle }: Job, count: number) {
  const folder = receipts(bench, count)
  const marks = [0.1, 0.2, 0.9, 1].map((share) => share * count)
  const cpuMs: number[] = []
  let settled = 0
  const { home } = await runClerk(
    bench,
    { ...task, folder, items: { ...task.items, files: 'scan-*.txt', separately: true } },
    oneByOne(async (item, run) => {
      if (marks.includes(++settled)) cpuMs.push((await run.sample()).cpuMs)
      return settle(item)
    }),
  )
  const file = path.join(folder, table)
  if (!existsSync(file)) throw new Error('There is no table.')
  if (table.endsWith('.csv') && csvRows(table, readFileSync(file), []).list.lines.length < count)
    throw new Error('The table lacks rows.')
  const [a = NaN, b = NaN, c = NaN, d = NaN] = cpuMs
  const [earlyMs, lateMs] = [(b - a) / (count / 10), (d - c) / (count / 10)]
  bench.say(`an item: ${earlyMs.toFixed(1)} ms early, ${lateMs.toFixed(1)} ms late`)
  return { count, megabytes: await megabytesIn(bench, home), earlyMs, lateMs }
}

const storeOf = (how: string, { count, megabytes }: { count: number; megabytes: number }): Figure => ({
  name: `${formatCount(count)} items that each add a row${how}: the store`,
  unit: 'MB',
  value: megabytes,
  target: { atMost: megabytesFor(count) },
})

export const measure: Measure = async (bench) => {
  const csv = await addRows(bench, withFields('receipts.csv'), 4000)
  return [
    storeOf('', csv),
    {
      name: '4,000 items that each add a row: CPU of one, in the last tenth',
      unit: 'ms',
      value: csv.lateMs,
      baseline: { name: 'the second tenth', value: csv.earlyMs },
      target: { ratio: 2 },
    },
    storeOf(' with `write_file`', await addRows(bench, WITH_FILE_TOOLS, 1000)),
    storeOf(' to a workbook', await addRows(bench, withFields('receipts.xlsx'), 500)),
  ]
}
