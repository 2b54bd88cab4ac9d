// One request to a server that gives a fixed answer, on any protocol.
import { modelOn } from '../../src/main/models/connect.ts'
import { PROTOCOLS } from '../../src/main/models/protocol.ts'
import { serve } from '../support/server.ts'

export const TOOLS = [{ name: 'read_file', description: 'Reads a file.', inputSchema: { type: 'object' } }]
export const ASK = { role: 'user', content: [{ type: 'text', text: 'Read notes.txt.' }] }

export const sse = (events) =>
  events
    .map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
    .join('')

/** `answer` is the body of a 200, `{ status, body }`, or what writes the response. Gives the result, and the request as the server got it. */
export async function exchange(api, answer, { path = '', request = {}, options = {}, ...target } = {}) {
  const server = await serve(
    typeof answer === 'function' ? answer : () => (typeof answer === 'string' ? { body: answer } : answer),
  )
  const { protocol } = await PROTOCOLS[api]()
  const model = modelOn(protocol, {
    provider: 'office',
    api,
    url: server.url + path,
    model: 'small-model',
    readPicture: () => Buffer.from('pixels'),
    ...target,
  })
  const heard = []
  const result = await model.send(
    { system: 'Be brief.', tools: TOOLS, messages: [ASK], maxTokens: 80, ...request },
    { signal: new AbortController().signal, onDelta: (kind) => heard.push(kind), ...options },
  )
  const [{ url, body }] = server.hits
  return { result, heard, url, sent: JSON.parse(body) }
}

/** The body of the request that follows a reply, once its call has been answered with a text and a picture. */
export async function following(api, { content, author }, target = {}) {
  const result = {
    type: 'result',
    callId: content.find(({ type }) => type === 'call').id,
    tool: 'read_file',
    content: [
      { type: 'text', text: 'A scan.' },
      { type: 'picture', hash: 'h', mediaType: 'image/png' },
    ],
  }
  const messages = [ASK, { role: 'assistant', content, author }, { role: 'user', content: [result] }]
  return (await exchange(api, '', { ...target, request: { messages } })).sent
}
