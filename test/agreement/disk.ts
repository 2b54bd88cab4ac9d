// What is in a folder, found by reading it. Nothing here comes from the product.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'

export const TABLE = 'ledger.csv'
export const REPORT = 'report.md'
export const DIARY = 'diary.md'

/** Each is known by its mark, whatever it is called and whatever has been added to it. */
export const PAPERS = ['Moran', 'Keane', 'Walsh'].map((supplier, i) => ({
  name: `scan-${i + 1}.txt`,
  mark: `<paper of ${supplier}>`,
  supplier,
  total: `${i + 1}1.50`,
}))
export const DIARY_MARK = '<diary>'

export const START = {
  ...Object.fromEntries(PAPERS.map(({ name, mark, total }) => [name, `${mark} ${total}\n`])),
  [DIARY]: `${DIARY_MARK}\nopen\n`,
}

/** Each file's text, by its path. */
export function read(root) {
  const files = fs.readdirSync(root, { recursive: true, encoding: 'utf8' }).toSorted()
  return Object.fromEntries(
    files
      .filter((name) => fs.statSync(path.join(root, name)).isFile())
      .map((name) => [name, fs.readFileSync(path.join(root, name), 'utf8')]),
  )
}

/** Where a staged run's work waits, if any does. */
export function copyIn(home) {
  const work = path.join(home, 'work')
  const name = fs.existsSync(work) && fs.readdirSync(work).find((one) => one.startsWith('staged-'))
  return name ? path.join(work, name) : undefined
}

export const placesOf = (files, mark) => Object.keys(files).filter((name) => files[name].includes(mark))
export const rowsOf = (files) => (files[TABLE] ?? '').split(/\r?\n/).map((line) => line.split(','))
export const hasFinalName = (name) => /(^|\/)[A-Z][a-z]+_\d+\.\d\d\.txt$/.test(name)

export const isDone = (files, name, hasTable) =>
  name in files && hasFinalName(name) && (!hasTable || rowsOf(files).some(([file]) => file === name))

/** Whether a change that the product lists is there to be seen. */
export function holds(files, { path: name, from, after }) {
  if (from !== undefined && from in files) return false
  if (!after) return !(name in files)
  return name in files && createHash('sha256').update(files[name]).digest('hex') === after.hash
}
