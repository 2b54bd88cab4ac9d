// A step on the SDK: it writes the request and starts the calls, and the engine pays for the one and answers the others.
import { randomUUID } from 'node:crypto'
import { MAIN_LOOP } from '../../../shared/log/loop-state.ts'
import { loopOf } from '../../../shared/log/selectors.ts'
import { messageOf } from '../../../shared/text/errors.ts'
import { clip } from '../../../shared/text/format.ts'
import { type Question, obtainReply } from '../../engine/attempt.ts'
import type { Model } from '../../engine/model.ts'
import type { Loop } from '../../engine/ports.ts'
import { protocol } from '../../models/protocols/anthropic.ts'
import type { Sandbox } from '../../sandbox/types.ts'
import type { Workspace } from '../../workspace/workspace.ts'
import type { Upstream } from '../desk.ts'
import { unpriced } from '../dialect.ts'
import { type Exchange, openGateway } from '../gateway.ts'
import { InputBounds } from '../input-bound.ts'
import type { SteppedGuest } from '../kind.ts'
import { Relay } from '../relay.ts'
import { Agent } from './agent.ts'
import type { Installed } from './install.ts'
import { translate } from './mapping.ts'
import { loadSdk } from './package.ts'
import { withLoggedResults } from './results.ts'

/** Says which of the run's processes a request is from. */
const AGENT_HEADER = 'x-nightdesk-agent'
const MAX_DETAIL_CHARACTERS = 2000

export async function openSteps(
  installed: Installed,
  sandbox: Sandbox,
  workspace: Workspace,
  upstream: Upstream,
): Promise<SteppedGuest> {
  const { target } = upstream
  const sdk = await loadSdk(installed)
  const setting = { sdk, program: installed.program, sandbox, workspace, target }
  /** By conversation. */
  const agents = new Map<string, { id: string; agent: Agent }>()
  const bounds = new InputBounds()
  let refusal = ''
  const gateway = await openGateway(sandbox, target, {
    async serve(exchange) {
      const { request, incoming, outgoing } = exchange
      if (request.model !== target.model) throw unpriced(`the model ${request.model}`)
      if (request.cachesForAnHour) throw unpriced('a cache that lasts an hour')
      const sender = [...agents.values()].find(({ id }) => id === incoming.headers[AGENT_HEADER])
      if (sender) sender.agent.take(exchange)
      else outgoing.destroy()
    },
    onRefusal: async (why) => void (refusal = why),
    onFailure: (error) => void (refusal = messageOf(error)),
  })

  function agentFor(loop: Loop): { agent: Agent; isNew: boolean } {
    const { journal, name = MAIN_LOOP } = loop
    for (const [other, { agent }] of agents) {
      if (other === name && agent.goOn()) return { agent, isNew: false }
      if (other !== name && journal.state.loops.has(other)) continue
      agent.end()
      agents.delete(other)
    }
    const id = randomUUID()
    const agent = new Agent(setting, loop, {
      ...gateway.env,
      ANTHROPIC_CUSTOM_HEADERS: `${AGENT_HEADER}: ${id}`,
    })
    agents.set(name, { id, agent })
    return { agent, isNew: true }
  }

  async function ask(loop: Loop, question: Question, agent: Agent, exchange: Exchange) {
    const { tariff } = loop.journal.state.start
    const bound = bounds.of(exchange.request, target.window)
    const relay = new Relay(exchange, protocol, target, { holdsAll: true })
    const model: Model = {
      ...loop.model,
      send: (asked, options) =>
        asked.purpose === 'probe'
          ? loop.model.send(asked, options)
          : relay.send(asked.maxTokens, tariff, options),
    }
    let isAccepted = false
    const outcome = await obtainReply(
      { ...loop, model },
      {
        ask: () => ({ purpose: 'step', messages: [], inputBound: bound.tokens }),
        maxTokens: question.maxTokens,
        // The request is written, so a note that has come since needs another.
        isOutgrown: () => question.isOutgrown() || agent.untold.length > 0,
        accept(reply, bill) {
          if (reply.usage) bound.learn(reply.usage, reply.content)
          const content = reply.content.map((block) =>
            block.type === 'call' ? translate(agent.offer, block) : block,
          )
          question.accept({ ...reply, content }, bill)
          isAccepted = true
        },
      },
    )
    if (isAccepted) relay.finish()
    else agent.end()
    await agent.finishStep()
    return outcome
  }

  return {
    async obtainStep(loop, question) {
      if (loop.halter.ending) return undefined
      const { agent, isNew } = agentFor(loop)
      const asked = await agent.request()
      const { messages } = loopOf(loop.journal.state, loop.name)
      const body = typeof asked !== 'string' && withLoggedResults(asked.body, messages, target)
      if (body) return ask(loop, question, agent, { ...asked, body, request: asked.dialect.read(body) })
      agent.end()
      // Whatever has become of this one, the next starts from the log.
      if (!isNew) return undefined
      const failure = typeof asked === 'string' ? refusal || asked : 'It did not take up the history.'
      const why = clip(await loop.redactor.redact(failure), MAX_DETAIL_CHARACTERS)
      return loop.halter.ending ?? { reason: 'error', detail: `The Claude Agent SDK failed. ${why}`.trim() }
    },
  }
}
