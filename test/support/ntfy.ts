// A stand-in for ntfy, and what a phone does with it or with the real one.
import { until } from './scene.ts'
import { serve } from './server.ts'

export async function startNtfy() {
  const messages = []
  const listeners = new Set<{ topic; response }>()
  const state = { isDown: false }
  const server = await serve(({ method, url, body }, response) => {
    if (state.isDown) return { status: 503 }
    const { pathname, searchParams } = new URL(url, 'http://127.0.0.1')
    const topic = pathname.split('/')[1]
    if (method === 'POST') {
      const sent = topic ? { topic, message: body } : JSON.parse(body)
      const message = { id: `m${messages.length}`, event: 'message', ...sent }
      messages.push(message)
      for (const one of listeners) if (one.topic === message.topic) one.response.write(asLine(message))
      return { body: asLine(message) }
    }
    const missed = messages.slice(messages.findIndex(({ id }) => id === searchParams.get('since')) + 1)
    const lines = [{ id: 'open', event: 'open' }, ...missed.filter((one) => one.topic === topic)]
    response.write(lines.map(asLine).join(''))
    const listener = { topic, response }
    listeners.add(listener)
    response.on('close', () => listeners.delete(listener))
    return undefined
  })
  const notify = { webhook: `${server.url}/nights`, replies: `${server.url}/answers` }
  const pages = () => messages.filter(({ topic }) => topic === 'nights')
  const page = (n) => until(() => pages().filter(({ actions }) => actions)[n - 1])
  return Object.assign(state, { ...server, notify, listeners, pages, page })
}

const asLine = (message) => `${JSON.stringify(message)}\n`

export const labelsOf = ({ actions }) => actions.map(({ label }) => label)

export async function press({ actions }, wanted) {
  const { url, method, headers, body } = actions.find(({ label }) => label === wanted)
  const response = await fetch(url, { method, headers, body })
  await response.text()
  return response.status
}
