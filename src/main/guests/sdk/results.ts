// The SDK rewords results: it cuts the middle out of a long error, and passes on what a failed tool said
// unredacted. So on a request's way out, the log's results take the place of its own.
import { z } from 'zod'
import { type Message, type ResultBlock, resultsOf, textOf } from '../../../shared/log/messages.ts'
import type { Target } from '../../models/protocol.ts'
import { entryOf } from '../../models/protocols/anthropic.ts'
import { type Block, type Body, contentSchema, textIn } from '../dialect.ts'

const sentSchema = z.array(z.looseObject({ content: z.unknown() }))

const isResult = ({ type }: Block): boolean => type === 'tool_result'

/** Read's line numbers are kept, since its description promises them. */
function numberedIfSame(result: ResultBlock, sent: Block): ResultBlock {
  const text = textIn(contentSchema.parse(sent.content))
  const isSame = result.content.length === 1 && text.replace(/^\d+\t/gm, '') === textOf(result.content)
  return isSame ? { ...result, content: [{ type: 'text', text }] } : result
}

/** Nothing if the request does not answer the same calls as the log. */
export function withLoggedResults(body: Body, logged: readonly Message[], target: Target): Body | undefined {
  const steps = logged
    .map((message) => (message.role === 'user' ? resultsOf(message.content) : []))
    .filter((results) => results.length > 0)
  const messages = sentSchema.parse(body.messages)
  for (const message of messages) {
    const blocks = contentSchema.parse(message.content)
    const sent = blocks.filter(isResult)
    if (sent.length === 0) continue
    const results = steps.shift() ?? []
    const content = results.flatMap((result) => {
      const own = sent.find(({ tool_use_id: id }) => id === result.callId)
      return own ? [numberedIfSame(result, own)] : []
    })
    if (content.length !== results.length || content.length !== sent.length) return undefined
    const isMarked = sent.some(({ cache_control: mark }) => mark)
    const texts = blocks.filter(({ type }) => type === 'text')
    message.content = [...entryOf(target, { role: 'user', content }, isMarked).content, ...texts]
  }
  return steps.length === 0 ? { ...body, messages } : undefined
}
