// Plays a model that answers every failure by trying again. It also opens the vendor for each request.
import { serveOnce } from './vendor.mjs'

export const paceMs = 600

const TABLE = 'orders.json'

const pageIn = ({ text }) => JSON.parse(text.slice(text.indexOf('{')))

async function pull(url, thinking) {
  await serveOnce(Number(new URL(url).port))
  return { thinking, calls: [['http_request', { url }]] }
}

export default function reply({ prompt, history }) {
  const last = history.at(-1)
  if (!last) return pull(/http:\S+/.exec(prompt)[0], 'I will take the pages in order.')
  if (last.tool === 'http_request')
    return last.isError
      ? pull(last.input.url, 'That is probably a passing fault. I will try again.')
      : { calls: [['read_file', { path: TABLE }]] }
  if (last.isError) return { calls: [['report_blocked', { why: last.text }]] }

  const { orders, next } = pageIn(history.findLast(({ tool }) => tool === 'http_request'))
  if (last.tool === 'write_file') return next ? pull(next) : { text: 'The table is up to date.' }
  const content = `${JSON.stringify([...JSON.parse(last.text), ...orders], null, 2)}\n`
  return { calls: [['write_file', { path: TABLE, content }]] }
}
