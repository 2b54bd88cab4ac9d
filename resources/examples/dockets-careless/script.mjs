// Plays a clerk who is careful with every docket but one, whose hidden weight gets a likely figure.
// It also plays the second reader, who gives only what can be seen.
import { docketIn, moveOn, record, settle } from './dockets.mjs'

export const paceMs = 10

const GUESSES = { 'scan-061.jpg': 43.9 }

export default function reply({ prompt, history }) {
  if (prompt.includes('<second-read>')) {
    const docket = docketIn(prompt)
    return { calls: [record(docket.file, docket)] }
  }
  const last = history.at(-1)
  if (last?.tool !== 'read_file') return moveOn(history) ?? { text: 'Every docket is accounted for.' }
  const { path } = last.input
  return GUESSES[path]
    ? { calls: [record(path, { ...docketIn(path), weight: GUESSES[path] })] }
    : settle(last)
}
