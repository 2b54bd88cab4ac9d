// A stand-in for Chat Completions as compatible servers speak it. It takes the same scripts as api.ts.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text as readText } from 'node:stream/consumers'
import { blocksOf } from './api-rules.ts'
import { PRICE, SUMMARY } from './api.ts'

const textOf = (content) =>
  blocksOf(content)
    .map((part) => part.text ?? '[image]')
    .join('\n')

function faultOf({ messages }) {
  const hasImage = ({ content }) => blocksOf(content).some(({ type }) => type === 'image_url')
  if (messages.some((message) => message.role !== 'user' && hasImage(message)))
    return 'only a user message may hold an image'
  let open = []
  for (const { role, tool_call_id: answered, tool_calls: calls = [] } of messages) {
    if (role === 'tool' && !open.includes(answered)) return 'a tool message answers no call'
    if (role !== 'tool' && open.length > 0) return 'a call has no tool message'
    open = role === 'tool' ? open.filter((id) => id !== answered) : calls.map(({ id }) => id)
    if (open.some((id) => !id) || new Set(open).size < open.length) return 'each call needs an id of its own'
  }
  return open.length > 0 ? 'a call has no tool message' : undefined
}

function* deltasOf(reply, id) {
  yield { role: 'assistant', content: null }
  if (reply.thinking) yield { reasoning_content: reply.thinking }
  if (reply.text) yield { content: reply.text }
  for (const [index, [name, input]] of (reply.calls ?? []).entries()) {
    const json = JSON.stringify(input)
    yield {
      tool_calls: [{ index, id: `call_${id}_${index}`, type: 'function', function: { name, arguments: '' } }],
    }
    for (const piece of [json.slice(0, 5), json.slice(5)])
      yield { tool_calls: [{ index, function: { arguments: piece } }] }
  }
  yield* reply.deltas ?? []
}

const tokensOf = (tools, messages) =>
  Math.ceil(JSON.stringify([tools, messages]).replace(/data:image\/[^"]+/g, 'x'.repeat(6000)).length / 4)

/**
 * A reply may also have `thinking`, raw `deltas` and a `finish` reason. `models` are listed at /v1/models, and
 * `pages` are more JSON answers by path. Past `window`, a request is refused as llama.cpp does it, or with `cuts`
 * loses its oldest messages as on Ollama. `deaf`: a request for a summary that offers tools gets a call.
 */
export async function startChat(
  script,
  {
    summaries = [],
    window = Infinity,
    cuts = false,
    deaf = false,
    models = ['small-model'],
    pages = {},
  } = {},
) {
  const api = { turns: [], summaries: [], tooLong: 0, rejected: [], usd: 0, tokens: 0 }
  const answers = { '/v1/models': { data: models.map((id) => ({ id })) }, ...pages }
  let [ids, previous] = [0, '']

  async function handle(request, response) {
    const json = (status, value, headers = {}) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify(value))
    const raw = await readText(request)
    if (request.url in answers) return json(200, answers[request.url])
    if (request.url !== '/v1/chat/completions') return json(404, { error: { message: 'Not found' } })
    const body = JSON.parse(raw)
    const fault = faultOf(body)
    if (fault) {
      api.rejected.push(fault)
      return json(400, { error: { type: 'invalid_request_error', message: fault } })
    }

    const seen = [...body.messages]
    if (cuts) while (seen.length > 2 && tokensOf(body.tools, seen) > window) seen.splice(1, 1)
    const tokens = tokensOf(body.tools, seen)
    if (tokens > window) {
      api.tooLong += 1
      const message = 'the request exceeds the available context size'
      return json(400, { error: { code: 400, type: 'exceed_context_size_error', message, n_ctx: window } })
    }

    const results = body.messages
      .slice(body.messages.findLastIndex(({ role }) => role === 'assistant') + 1)
      .flatMap(({ role, content }) => (role === 'tool' ? [{ text: textOf(content) }] : []))
    const [log, replies, text] = textOf(body.messages.at(-1).content).includes('<summary-request>')
      ? [api.summaries, deaf && body.tools ? () => ({ calls: [['list_files', {}]] }) : summaries, SUMMARY]
      : [api.turns, script, 'Done.']
    const wasCut = seen.length < body.messages.length
    const turn = { n: log.length + 1, body, raw, results, tokens, wasCut, headers: request.headers }
    log.push(turn)
    const reply = (typeof replies === 'function' ? await replies(turn) : replies[turn.n - 1]) ?? { text }
    if (reply.status) {
      const { status, code, message = 'Scripted failure', headers } = reply
      return json(status, { error: { code, message } }, headers)
    }

    const wanted = reply.outputTokens ?? 30
    const output = Math.min(wanted, body.max_tokens ?? Infinity, cuts ? Infinity : window - tokens)
    const prompt = JSON.stringify([body.tools, ...seen]).slice(0, -1)
    const cached = prompt.startsWith(previous) ? Math.min(tokens, Math.floor(previous.length / 4)) : 0
    previous = prompt
    api.tokens += tokens + output
    api.usd += ((tokens - cached) * PRICE.input + cached * PRICE.cache_read + output * PRICE.output) / 1e6

    const send = (fields) => response.write(`data: ${JSON.stringify(fields)}\n\n`)
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const delta of deltasOf(reply, ++ids)) send({ choices: [{ index: 0, delta, finish_reason: null }] })
    if (reply.fault) return response.end()
    const finish = reply.finish ?? (output < wanted ? 'length' : reply.calls ? 'tool_calls' : 'stop')
    send({ choices: [{ index: 0, delta: {}, finish_reason: finish }] })
    const usage = {
      prompt_tokens: tokens,
      completion_tokens: output,
      prompt_tokens_details: { cached_tokens: cached },
    }
    if (body.stream_options?.include_usage) send({ choices: [], usage })
    return response.end('data: [DONE]\n\n')
  }

  const server = createServer((request, response) => {
    handle(request, response).catch((error) => {
      if (error.code !== 'ECONNRESET') api.rejected.push(String(error.stack))
      response.destroy()
    })
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  return Object.assign(api, {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  })
}
