// A stand-in for OpenAI's Responses API. It takes the same scripts as api.ts, and a call whose input is text is a custom tool's.
import { PRICE } from './api.ts'
import { serve } from './server.ts'

function itemsOf({ text, calls = [] }, n) {
  const content = [{ type: 'output_text', text, annotations: [] }]
  return [
    ...(text ? [{ type: 'message', id: `msg_${n}`, role: 'assistant', status: 'completed', content }] : []),
    ...calls.map(([name, input], i) => ({
      id: `fc_${n}_${i}`,
      call_id: `call_${n}_${i}`,
      name,
      status: 'completed',
      ...(typeof input === 'string'
        ? { type: 'custom_tool_call', input }
        : { type: 'function_call', arguments: JSON.stringify(input) }),
    })),
  ]
}

function* eventsOf(response) {
  yield {
    type: 'response.created',
    response: { ...response, status: 'in_progress', output: [], usage: null },
  }
  for (const [index, item] of response.output.entries()) {
    const place = { output_index: index, item_id: item.id }
    yield {
      type: 'response.output_item.added',
      ...place,
      item: { ...item, ...(item.content && { content: [] }) },
    }
    if (item.content)
      yield { type: 'response.output_text.delta', ...place, content_index: 0, delta: item.content[0].text }
    yield { type: 'response.output_item.done', ...place, item }
  }
  yield { type: `response.${response.status}`, response }
}

export async function startResponses(script) {
  const api = { turns: [], usd: 0, tokens: 0 }
  const { url } = await serve(({ url: path, body: raw, headers }) => {
    if (path !== '/v1/responses') return { status: 404 }
    const body = JSON.parse(raw)
    const turn = { n: api.turns.length + 1, body, raw, headers }
    api.turns.push(turn)
    const reply = (typeof script === 'function' ? script(turn) : script[turn.n - 1]) ?? { text: 'Done.' }
    const [input, wanted] = [Math.ceil(raw.length / 4), reply.outputTokens ?? 30]
    const output = Math.min(wanted, body.max_output_tokens ?? Infinity)
    api.tokens += input + output
    api.usd += (input * PRICE.input + output * PRICE.output) / 1e6
    const response = {
      id: `resp_${turn.n}`,
      created_at: 0,
      model: body.model,
      usage: { input_tokens: input, output_tokens: output, total_tokens: input + output },
      ...(output < wanted
        ? { status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' }, output: [] }
        : { status: 'completed', output: itemsOf(reply, turn.n) }),
    }
    if (!body.stream)
      return { headers: { 'content-type': 'application/json' }, body: JSON.stringify(response) }
    const events = [...eventsOf(response)].map(
      (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`,
    )
    return { headers: { 'content-type': 'text/event-stream' }, body: events.join('') }
  })
  return Object.assign(api, { url })
}
