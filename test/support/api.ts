// A strict stand-in for the Messages API, on loopback. It follows a script, keeps a prompt cache and bills.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text as readText } from 'node:stream/consumers'
import { blocksOf, faultOf, partsOf, sha, turnsOf } from './api-rules.ts'

export const PRICE = { input: 2, output: 10, cache_write: 2.5, cache_read: 0.2 }
export const SUMMARY = 'Some work has been done.'

const total = (parts) => parts.reduce((sum, part) => sum + part.tokens, 0)
const textOf = (content) =>
  blocksOf(content)
    .map((block) => block.text ?? `[${block.type}]`)
    .join('\n')

function inputUsage(parts, cache) {
  const marks = parts.flatMap(({ block }, i) => (block.cache_control ? [i] : []))
  const hit = parts.findLastIndex(
    ({ prefix }, i) => cache.has(prefix) && marks.some((mark) => i <= mark && mark - i <= 20),
  )
  for (const mark of marks) cache.add(parts[mark].prefix)
  const read = total(parts.slice(0, hit + 1))
  const written = total(parts.slice(hit + 1, (marks.at(-1) ?? -1) + 1))
  return {
    input_tokens: total(parts) - read - written,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
  }
}

function compose(reply, body, prefix, id) {
  const think = (thinking) => ({ type: 'thinking', thinking, signature: sha(prefix + thinking) })
  const thought = think(`Thinking about request ${id}, in ${reply.thinkingTokens ?? 0} hidden tokens.`)
  const calls = (reply.calls ?? []).map(([name, input], i) => ({
    type: 'tool_use',
    id: `toolu_${id}_${i}`,
    name,
    input,
  }))
  const content = reply.empty
    ? []
    : [thought, ...(reply.text ? [{ type: 'text', text: reply.text }] : []), ...calls]
  const wanted = reply.outputTokens ?? total(partsOf({ messages: [{ content }] }))
  if (wanted > body.max_tokens)
    return { content: [think('Cut short.')], stop: 'max_tokens', output: body.max_tokens }
  return { content, stop: reply.stop ?? (calls.length > 0 ? 'tool_use' : 'end_turn'), output: wanted }
}

function* blockEvents(block, index, reply) {
  const delta = (fields) => ({ type: 'content_block_delta', index, delta: fields })
  const blank = { thinking: { thinking: '', signature: '' }, text: { text: '' }, tool_use: { input: {} } }[
    block.type
  ]
  yield { type: 'content_block_start', index, content_block: { ...block, ...blank } }
  if (block.type === 'thinking') {
    yield delta({ type: 'thinking_delta', thinking: block.thinking })
    yield delta({ type: 'signature_delta', signature: block.signature })
  } else if (block.type === 'text') {
    yield delta({ type: 'text_delta', text: block.text })
  } else {
    const json = JSON.stringify(block.input)
    yield delta({ type: 'input_json_delta', partial_json: json.slice(0, 5) })
    yield delta({ type: 'input_json_delta', partial_json: json.slice(5, reply.brokenJson ? -1 : undefined) })
  }
  yield { type: 'content_block_stop', index }
}

function stream(response, { id, model, content, stop, usage }, reply) {
  const send = (event) => response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  send({
    type: 'message_start',
    message: {
      id,
      type: 'message',
      model,
      role: 'assistant',
      content: [],
      usage: reply.noUsage ? null : { ...usage, output_tokens: 1 },
    },
  })
  for (const [index, block] of content.entries())
    for (const event of blockEvents(block, index, reply)) send(event)
  if (reply.fault === 'stall') {
    const timer = setInterval(send, 100, { type: 'ping' })
    response.on('close', () => clearInterval(timer))
    return
  }
  if (reply.fault === 'overloaded')
    send({ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } })
  if (!reply.fault) {
    const final = reply.noUsage ? null : { output_tokens: usage.output_tokens }
    send({
      type: 'message_delta',
      delta: { stop_reason: stop, stop_details: reply.stopDetails },
      usage: final,
    })
    send({ type: 'message_stop' })
  }
  response.end()
}

/**
 * `script` is a list of replies, or a function of the turn `{n, body, raw, results, tokens}`; n counts from 1.
 * A reply is `{text, calls: [[tool, input]], outputTokens, thinkingTokens, stop, stopDetails, empty, brokenJson,
 * noUsage, inUs, fault: 'cut' | 'stall' | 'overloaded'}` or `{status, type, message, code, headers}`.
 * Requests for a summary follow `summaries` in the same way, and are counted apart. A request of more than
 * `window` tokens is turned away as too long.
 */
export async function startApi(script, { summaries = [], window = Infinity } = {}) {
  const api = {
    turns: [],
    summaries: [],
    tooLong: 0,
    rejected: [],
    usd: 0,
    tokens: 0,
    inputTokens: 0,
    cachedTokens: 0,
  }
  const cache = new Set()
  let ids = 0

  function bill({
    input_tokens: plain,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
    output_tokens: output,
    inference_geo: geo,
  }) {
    const microUsd =
      plain * PRICE.input + output * PRICE.output + written * PRICE.cache_write + read * PRICE.cache_read
    api.inputTokens += plain + read + written
    api.cachedTokens += read
    api.tokens += plain + read + written + output
    api.usd += (microUsd * (geo === 'us' ? 1.1 : 1)) / 1e6
  }

  async function handle(request, response) {
    const fail = ({ status, type = 'api_error', message = 'Scripted failure', code, headers = {} }) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify({ type: 'error', error: { type, message, details: { error_code: code } } }))
    if (request.url.replace('?beta=true', '') !== '/v1/messages')
      return fail({ status: 404, type: 'not_found_error' })
    const raw = await readText(request)
    const body = JSON.parse(raw)
    const parts = partsOf(body)
    const fault = faultOf(body, raw, parts, request.headers['anthropic-beta'])
    if (fault) {
      api.rejected.push(fault)
      return fail({ status: 400, type: 'invalid_request_error', message: fault })
    }

    const tokens = total(parts)
    if (tokens > window) {
      api.tooLong += 1
      const message = `prompt is too long: ${tokens} tokens > ${window} maximum`
      return fail({ status: 400, type: 'invalid_request_error', message })
    }

    const last = blocksOf(turnsOf(body).at(-1).content)
    const results = last
      .filter((block) => block.type === 'tool_result')
      .map((block) => ({ text: textOf(block.content), isError: block.is_error === true }))
    const [log, replies, text] = last.at(-1).text?.startsWith('<summary-request>')
      ? [api.summaries, summaries, SUMMARY]
      : [api.turns, script, 'Done.']
    const turn = { n: log.length + 1, url: request.url, headers: request.headers, body, raw, results, tokens }
    log.push(turn)
    const reply = (typeof replies === 'function' ? await replies(turn) : replies[turn.n - 1]) ?? { text }
    if (reply.status) return fail(reply)

    const { content, stop, output } = compose(reply, body, parts.at(-1).prefix, ++ids)
    const usage = {
      ...inputUsage(parts, cache),
      output_tokens: output,
      inference_geo: reply.inUs ? 'us' : 'global',
    }
    bill(usage)
    return stream(response, { id: `msg_${ids}`, model: body.model, content, stop, usage }, reply)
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
