// Turns a provider and a model's name into the model that a loop is handed.
import { Refusal } from '../../shared/text/errors.ts'
import { formatList } from '../../shared/text/format.ts'
import { DEFAULT_MODEL } from '../../shared/task/task.ts'
import type { Model } from '../engine/model.ts'
import { openAnswer } from '../network/streamed.ts'
import { type Discovered, discover } from './discovery.ts'
import { failureOf } from './failures.ts'
import { fullWindowWatcher } from './full-window.ts'
import { listingFor } from './prices.ts'
import { type Endpoint, PROTOCOLS, type Protocol, type Server, type Target, authorOf } from './protocol.ts'
import { type Provider, serverOf } from './providers.ts'
import { ReplyBuilder } from './reply-builder.ts'
import { readEvents, requireAccepted } from './reply-stream.ts'

const LIST_PATIENCE_MS = 15_000

export interface Connection {
  model: Model
  target: Target
}

/** Throws a Refusal if there is no key, or the server says that the model cannot do the job. */
export async function connect(
  provider: Provider,
  wanted: Pick<Target, 'model' | 'effort' | 'tariff' | 'readPicture'>,
): Promise<Connection> {
  const server = await serverOf(provider)
  const listed = listingFor(provider, wanted.model)?.window
  const found: Discovered =
    listed || server.isOfficial ? { api: server.api } : await discover(server, wanted.model)
  const window = provider.window ?? listed ?? found.window
  const target: Target = {
    ...server,
    ...wanted,
    ...found,
    window: window && Math.min(window, found.largestWindow ?? Infinity),
  }
  const { protocol } = await PROTOCOLS[target.api]()
  return { target, model: { ...modelOn(protocol, target), isBlind: found.isBlind } }
}

export function modelOn(protocol: Protocol, target: Target): Model {
  const bodyOf = protocol.writer(target)
  // A vendor's own API refuses a request that does not fit.
  const watchWindow = target.isOfficial ? undefined : fullWindowWatcher(target.window)
  let endpoint: Endpoint | undefined
  return {
    window: target.window,
    longestReply: protocol.longestReply?.(target.model),
    async send(request, options) {
      const builder = new ReplyBuilder(options)
      const { signal } = options
      let hasOpened = false
      try {
        const body = bodyOf(request)
        endpoint ??= await protocol.endpoint(target)
        const answer = await openAnswer({ ...endpoint, method: 'POST', body, signal })
        await requireAccepted(protocol, answer, signal)
        hasOpened = true
        await readEvents(protocol, answer, signal, protocol.reader(builder))
      } catch (error) {
        return failureOf(protocol, target, error, hasOpened)
      }
      const reply = builder.finish(request)
      if (reply.kind === 'failure') return reply
      return { ...(watchWindow?.(request, reply) ?? reply), author: authorOf(target) }
    },
  }
}

/** Throws a Refusal that says why they could not be listed. */
export async function listModels(server: Server): Promise<string[]> {
  const { protocol } = await PROTOCOLS[server.api]()
  const signal = AbortSignal.timeout(LIST_PATIENCE_MS)
  try {
    return await protocol.listModels(server, signal)
  } catch (error) {
    if (signal.aborted) throw new Refusal(`${server.url} did not answer.`)
    if (error instanceof Error && error.name === 'ZodError')
      throw new Refusal(`${server.url} answered, but not with a list of models. Check the address.`)
    throw new Refusal(failureOf(protocol, server, error).message)
  }
}

/** The default model is Anthropic's, so a task that names none for a local server gets the one that is served. */
export async function modelServedBy(provider: Provider, named: string): Promise<string> {
  if (!provider.isFree || named !== DEFAULT_MODEL) return named
  const served = await listModels(await serverOf(provider)).catch(() => [named])
  const [only] = served
  if (only && (served.length === 1 || served.includes(named))) return served.length === 1 ? only : named
  const choice = only ? `It has ${formatList(served.slice(0, 20))}.` : 'It has none yet.'
  throw new Refusal(`Give the task a \`model\` that ${provider.provider} serves. ${choice}`)
}
