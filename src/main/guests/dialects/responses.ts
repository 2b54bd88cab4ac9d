// OpenAI's Responses API.
import { z } from 'zod'
import { baseOf } from '../../models/protocols/openai-client.ts'
import {
  type Block,
  type Dialect,
  type Fields,
  type Part,
  anyValue,
  contentSchema,
  inline,
  modelName,
  requireKnown,
  textIn,
  tokenLimit,
  unpriced,
} from '../dialect.ts'
import { OPENAI_FIELDS, onOpenAi, tierFor } from './openai.ts'

const FIELDS: Fields = {
  ...OPENAI_FIELDS,
  ...anyValue('input instructions max_output_tokens include text truncation client_metadata max_tool_calls'),
  background: [false],
}
const TEXT = /^(text|input_text|output_text|refusal)$/
const CALL = /^(function_call|custom_tool_call|tool_search_call|configuration_update)$/
const OUTPUT = /^(function_call|custom_tool_call)_output$/

const itemSchema = z.looseObject({ type: z.string().default('message') })
type Item = z.output<typeof itemSchema>
const itemsSchema = z.array(itemSchema)

const requestSchema = z.looseObject({
  model: modelName,
  max_output_tokens: tokenLimit,
  instructions: z.string().nullish(),
  input: z.union([
    z.string().transform((content): Item[] => [{ type: 'message', role: 'user', content }]),
    itemsSchema,
  ]),
  tools: itemsSchema.nullish(),
})
const eventSchema = z.looseObject({ item: itemSchema })
const wholeSchema = z.looseObject({ status: z.string().default('completed'), output: itemsSchema })

function toolParts(tool: Item): Part[] {
  const { type, tools, execution, ...head } = tool
  if (type === 'namespace') return [{ value: head }, ...itemsSchema.parse(tools).flatMap(toolParts)]
  if (type === 'function' || type === 'custom' || (type === 'tool_search' && execution === 'client'))
    return [{ value: tool }]
  throw unpriced(`the server-side tool ${type}`)
}

function blockPart(block: Block): Part {
  if (TEXT.test(block.type)) return { value: block }
  if (block.type === 'input_image') return inline(block.image_url, 'picture')
  if (block.type === 'input_file') return inline(block.file_data, 'document')
  throw unpriced(`a part of the type ${block.type}`)
}

function partsOf(item: Item): Part[] {
  const { type, content, output, tools, encrypted_content: signature, ...head } = item
  if (CALL.test(type)) return [{ value: item }]
  if (type === 'message' || OUTPUT.test(type))
    return [{ value: head }, ...contentSchema.parse(content ?? output).map(blockPart)]
  if (type === 'additional_tools' || type === 'tool_search_output')
    return [{ value: head }, ...itemsSchema.parse(tools).flatMap(toolParts)]
  if (type !== 'reasoning') throw unpriced(`an input of the type ${type}`)
  if (typeof signature === 'string') return [{ value: item, signature }]
  // With nothing else to go by, the server looks it up.
  if (item.id && !content) throw unpriced('thinking that is named by an id, without its encrypted_content')
  return [{ value: item }]
}

/** The reader knows only functions. */
function asFunction(item: Item): Item {
  if (item.type !== 'custom_tool_call') return item
  return { ...item, type: 'function_call', arguments: JSON.stringify({ input: item.input }) }
}

function eventsOfItem(item: Item, index: number): object[] {
  const id = String(index)
  const said = item.type === 'message' ? contentSchema.parse(item.content) : []
  return [
    ...said.map(({ text, refusal }) =>
      refusal
        ? { type: 'response.refusal.done', refusal }
        : { type: 'response.output_text.delta', item_id: id, delta: text },
    ),
    { type: 'response.output_item.done', item: asFunction(item) },
  ]
}

export const dialect: Dialect = {
  ...onOpenAi,
  api: 'responses',
  read(body) {
    requireKnown(body, FIELDS)
    const {
      model,
      max_output_tokens: maxTokens,
      instructions,
      input,
      tools,
      ...others
    } = requestSchema.parse(body)
    const said = input.findLast(({ role }) => role === 'user')
    return {
      model,
      maxTokens: maxTokens ?? undefined,
      parts: [
        { value: others },
        { value: instructions ?? '' },
        ...(tools ?? []).flatMap(toolParts),
        ...input.flatMap(partsOf),
      ],
      results: input
        .filter(({ type }) => OUTPUT.test(type))
        .map(({ call_id: id, output }) => ({ id: String(id), text: textIn(contentSchema.parse(output)) })),
      hasTools: Boolean(tools?.length) || input.some(({ type }) => type === 'additional_tools'),
      hasHistory: input.some(({ role, type }) => role === 'assistant' || CALL.test(type)),
      mayBeTrimmed: body.truncation === 'auto',
      lastText: textIn(contentSchema.parse(said?.content)),
    }
  },
  limited: (body, maxTokens, server) => ({ ...body, max_output_tokens: maxTokens, ...tierFor(server, body) }),
  address: (server) => `${baseOf(server)}/responses`,
  eventsOf(data, isWhole) {
    if (isWhole) {
      const response = wholeSchema.parse(data)
      return [...response.output.flatMap(eventsOfItem), { type: `response.${response.status}`, response }]
    }
    const event = eventSchema.safeParse(data).data
    return [event ? { ...event, item: asFunction(event.item) } : data]
  },
}
