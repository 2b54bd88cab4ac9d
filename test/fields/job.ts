// A job with fields, whose nights each follow a script of their own.
import fs from 'node:fs'
import { call, say, scene } from '../support/scene.ts'

export const FILES = { 'a.txt': 'Moran 41.50', 'b.txt': 'Keane 12.00' }
export const ITEMS = {
  files: '*.txt',
  fields: { supplier: 'text', total: 'money' },
  rename: '{supplier}_{total}',
  table: 'ledger.csv',
}

export const record = (item, supplier, total) => call('record_item', { item, values: { supplier, total } })
export const enter = (item, supplier, total) => [
  call('read_file', { path: item }),
  record(item, supplier, total),
]
export const [A, B] = [enter('a.txt', 'Moran', 41.5), enter('b.txt', 'Keane', 12)]
export const [ROW_A, ROW_B] = ['Moran_41.50.txt,Moran,41.50', 'Keane_12.00.txt,Keane,12.00']

export async function job({ files = FILES, items = {}, task = {}, ...more } = {}) {
  let replies = []
  const script = () => replies.shift() ?? say()
  const s = await scene({ files, task: { items: { ...ITEMS, ...items }, ...task }, script, ...more })
  const plan = (...steps) => void (replies = steps.flat())
  return {
    ...s,
    plan,
    night(...steps) {
      plan(...steps)
      return s.run()
    },
    rows: () => s.read('ledger.csv').trim().split(/\r?\n/).slice(1),
    names: () => fs.readdirSync(s.folder).toSorted(),
    itemsOf: (run) => s.host.reader.state(run).ledger.items,
    undo: (run, request = {}) => s.call('undo', { run, unseen: true, ...request }),
  }
}
