// One reply as each protocol streams it: the events that its vendor's own server sends, with each block in one piece.

export interface Reply {
  /** Counts the requests. */
  serial: number
  inputTokens: number
  text: string
  call?: { id: string; name: string; json: string }
}

interface Dialect {
  contentType: string
  /** Each is written by itself. */
  piecesOf(reply: Reply): string[]
}

const MODEL = 'stand-in'
const OUTPUT_TOKENS = 40
const EVENT_STREAM = 'text/event-stream'

const event = (type: string, fields: object = {}): string =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`

function messages({ serial, inputTokens, text, call }: Reply): string[] {
  const block = (index: number, start: object, delta: object): string[] => [
    event('content_block_start', { index, content_block: start }),
    event('content_block_delta', { index, delta }),
    event('content_block_stop', { index }),
  ]
  const usage = { input_tokens: inputTokens, output_tokens: 1 }
  return [
    event('message_start', {
      message: { id: `msg_${serial}`, type: 'message', role: 'assistant', model: MODEL, content: [], usage },
    }),
    ...block(0, { type: 'text', text: '' }, { type: 'text_delta', text }),
    ...(call
      ? block(
          1,
          { type: 'tool_use', id: call.id, name: call.name, input: {} },
          { type: 'input_json_delta', partial_json: call.json },
        )
      : []),
    event('message_delta', {
      delta: { stop_reason: call ? 'tool_use' : 'end_turn', stop_sequence: null },
      usage: { output_tokens: OUTPUT_TOKENS },
    }),
    event('message_stop'),
  ]
}

function chatCompletions({ serial, inputTokens, text, call }: Reply): string[] {
  const head = { id: `chatcmpl-${serial}`, object: 'chat.completion.chunk', created: 0, model: MODEL }
  const chunk = (fields: object): string => `data: ${JSON.stringify({ ...head, ...fields })}\n\n`
  const choice = (delta: object, reason: string | null = null): string =>
    chunk({ choices: [{ index: 0, delta, finish_reason: reason }] })
  const piece = (fields: object): string => choice({ tool_calls: [{ index: 0, ...fields }] })
  return [
    choice({ role: 'assistant', content: '' }),
    choice({ content: text }),
    ...(call
      ? [
          piece({ id: call.id, type: 'function', function: { name: call.name, arguments: '' } }),
          piece({ function: { arguments: call.json } }),
        ]
      : []),
    choice({}, call ? 'tool_calls' : 'stop'),
    chunk({
      choices: [],
      usage: {
        prompt_tokens: inputTokens,
        completion_tokens: OUTPUT_TOKENS,
        total_tokens: inputTokens + OUTPUT_TOKENS,
      },
    }),
    'data: [DONE]\n\n',
  ]
}

function responses({ serial, inputTokens, text, call }: Reply): string[] {
  let sequence = 0
  const next = (type: string, fields: object): string =>
    event(`response.${type}`, { sequence_number: sequence++, ...fields })
  const head = { id: `resp_${serial}`, object: 'response', created_at: 0, model: MODEL }
  const begun = { status: 'in_progress' }
  const part = { type: 'output_text', text, annotations: [] }
  const said = {
    type: 'message',
    id: `msg_${serial}`,
    role: 'assistant',
    status: 'completed',
    content: [part],
  }
  const inText = { item_id: said.id, output_index: 0, content_index: 0 }
  const output: object[] = [said]
  const pieces = [
    next('created', { response: { ...head, ...begun, output: [] } }),
    next('output_item.added', { output_index: 0, item: { ...said, ...begun, content: [] } }),
    next('content_part.added', { ...inText, part: { ...part, text: '' } }),
    next('output_text.delta', { ...inText, delta: text }),
    next('output_text.done', { ...inText, text }),
    next('content_part.done', { ...inText, part }),
    next('output_item.done', { output_index: 0, item: said }),
  ]
  if (call) {
    const { id, name, json } = call
    const inCall = { item_id: `fc_${serial}`, output_index: 1 }
    const item = { type: 'function_call', id: inCall.item_id, status: 'completed', call_id: id, name }
    output.push({ ...item, arguments: json })
    pieces.push(
      next('output_item.added', { output_index: 1, item: { ...item, ...begun, arguments: '' } }),
      next('function_call_arguments.delta', { ...inCall, delta: json }),
      next('function_call_arguments.done', { ...inCall, name, arguments: json }),
      next('output_item.done', { output_index: 1, item: output[1] }),
    )
  }
  const usage = { input_tokens: inputTokens, output_tokens: OUTPUT_TOKENS }
  return [...pieces, next('completed', { response: { ...head, status: 'completed', output, usage } })]
}

function ollama({ inputTokens, text, call }: Reply): string[] {
  const line = (message: object, fields: object = { done: false }): string =>
    `${JSON.stringify({ model: MODEL, message: { role: 'assistant', content: '', ...message }, ...fields })}\n`
  const input: unknown = call && JSON.parse(call.json)
  return [
    line({ content: text }),
    ...(call
      ? [line({ tool_calls: [{ id: call.id, function: { name: call.name, arguments: input } }] })]
      : []),
    line({}, { done: true, done_reason: 'stop', prompt_eval_count: inputTokens, eval_count: OUTPUT_TOKENS }),
  ]
}

/** By the path that is asked. */
export const DIALECTS = new Map<string, Dialect>([
  ['/v1/messages', { contentType: EVENT_STREAM, piecesOf: messages }],
  ['/v1/chat/completions', { contentType: EVENT_STREAM, piecesOf: chatCompletions }],
  ['/v1/responses', { contentType: EVENT_STREAM, piecesOf: responses }],
  ['/api/chat', { contentType: 'application/x-ndjson', piecesOf: ollama }],
])
