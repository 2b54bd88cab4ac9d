// Plays a clerk who is handed one docket, and knows nothing of the others.
import { settle } from './dockets.mjs'

export const paceMs = 180

export default function reply({ prompt, history: [read] }) {
  const path = /this one item only: (.+)/.exec(prompt)[1]
  return read ? settle(read) : { calls: [['read_file', { path }]] }
}
