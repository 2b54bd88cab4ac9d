// Plays a clerk who reads each docket and records what it says.
import { docketIn, moveOn, settle } from './dockets.mjs'

export const paceMs = 30

const SHELVES = ['sorted', 'sorted-again', 'final', 'really-final']

/** A task with no `items` never says when the job is done, so this goes on until a breaker trips. */
function tidy(history, n) {
  const from = history.findLast(({ tool, isError }) => tool === 'move_file' && !isError)?.input.to
  if (!from) return { text: 'There is nothing that I can rename.' }
  const to = `${SHELVES[n % SHELVES.length]}/${from.split('/').at(-1)}`
  return { thinking: 'The folder could be tidier still.', calls: [['move_file', { from, to }]] }
}

/** Nor does it have record_item. */
function rename(read) {
  const { file, supplier, date, weight } = docketIn(read.input.path) ?? {}
  if (!weight) return settle(read)
  return { calls: [['move_file', { from: file, to: `${supplier}_${date}_${weight}kg.jpg` }]] }
}

export default function reply({ n, prompt, history }) {
  const hasItems = prompt.includes('will be checked')
  const last = history.at(-1)
  if (last?.tool === 'read_file') return hasItems ? settle(last) : rename(last)
  return moveOn(history) ?? (hasItems ? { text: 'Every docket is accounted for.' } : tidy(history, n))
}
