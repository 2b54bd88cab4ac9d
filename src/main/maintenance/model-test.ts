// One real tool call, to learn tonight's troubles while someone is there to mend them.
import { z } from 'zod'
import type { HealthCheck } from '../../shared/api/maintenance.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { clip, formatCount, formatDuration, formatUsd } from '../../shared/text/format.ts'
import { callsOf, textOf } from '../../shared/log/messages.ts'
import { MINUTE } from '../../shared/text/units.ts'
import { loadSettings } from '../config/settings-file.ts'
import type { ModelFailure, ModelRequest, Reply } from '../engine/model.ts'
import { costOf } from '../guards/budget.ts'
import { connect } from '../models/connect.ts'
import { findTariff } from '../models/prices.ts'
import { providerNamed } from '../models/providers.ts'
import type { Records } from '../store/reader.ts'

/** A local server may have to load the model first. */
const PATIENCE_MS = 3 * MINUTE
/** Below this, the system prompt and the tools leave so little that history is summarised at every step. */
const ROOMY_WINDOW = 8000
const CRATES = 41

const REQUEST: ModelRequest = {
  system: 'You keep count of deliveries, with the tool that you are given.',
  tools: [
    {
      name: 'record_crates',
      description: 'Records how many crates were delivered.',
      inputSchema: {
        type: 'object',
        properties: { count: { type: 'integer', description: 'The number of crates.' } },
        required: ['count'],
      },
    },
  ],
  messages: [
    { role: 'user', content: [{ type: 'text', text: `Record that ${CRATES} crates were delivered.` }] },
  ],
  maxTokens: 2000,
  turn: 1,
  purpose: 'step',
}
const WORST_USAGE = { input: 0, cacheWrite: 1500, cacheRead: 0, output: REQUEST.maxTokens }
const rightCall = z.object({
  name: z.literal('record_crates'),
  input: z.object({ count: z.coerce.number().pipe(z.literal(CRATES)) }),
})

export async function testModel(
  { store, clock }: Records,
  provider: string,
  name: string,
): Promise<Omit<HealthCheck, 'name'>> {
  const settings = loadSettings(store.home)
  const tariff = findTariff({ provider, model: name }, settings)
  const { model } = await connect(providerNamed(provider, settings), {
    model: name,
    tariff,
    readPicture: () => Buffer.of(),
  })

  const mostUsd = tariff ? costOf(WORST_USAGE, tariff, true).usd : 0
  const settle = store.db.syncedTransaction(() => {
    const { spent, reserved } = store.spend.dayBefore(clock.now())
    if (mostUsd > 0 && spent + reserved + mostUsd > (settings.daily_usd ?? Infinity))
      throw new Refusal(`${name} was not tried, since that could pass the daily ceiling.`)
    return store.spend.charge(mostUsd, clock.now())
  })
  const signal = AbortSignal.timeout(PATIENCE_MS)
  const result = await model.send(REQUEST, { signal, onDelta: () => undefined })
  let usd = result.kind === 'failure' && !result.mayBeBilled ? 0 : mostUsd
  if (result.kind === 'reply' && result.usage && tariff)
    usd = costOf(result.usage, tariff, result.servedInUs).usd
  settle(usd)

  if (signal.aborted) throw new Refusal(`${name} gave no reply within ${formatDuration(PATIENCE_MS)}.`)
  const fault = faultIn(result, name)
  if (fault) throw new Refusal(fault)
  const { window, isBlind } = model
  const warnings = [
    window &&
      window < ROOMY_WINDOW &&
      `That is cramped: give the server ${formatCount(ROOMY_WINDOW)} or more.`,
    !tariff && 'It has no price, so a run is refused until it is given one.',
  ].filter(Boolean)
  const facts = [
    `${name} made a tool call${usd > 0 ? `, for ${formatUsd(usd)}` : ''}.`,
    isBlind && 'It cannot see pictures.',
    window && `Its window is ${formatCount(window)} tokens.`,
  ]
  return {
    status: warnings.length > 0 ? 'warning' : 'ok',
    detail: [...facts, ...warnings].filter(Boolean).join(' '),
  }
}

function faultIn(result: Reply | ModelFailure, name: string): string | undefined {
  if (result.kind === 'failure') return result.message
  const { stop, stopDetail, content } = result
  const [call] = callsOf(content)
  if (stop === 'calls' && rightCall.safeParse(call).success) return undefined
  if (stop === 'calls')
    return `${name} called a tool, but wrongly: ${clip(`${call?.name} ${JSON.stringify(call?.input)}`, 200)}`
  const said = stopDetail ?? `It said: "${clip(textOf(content).trim(), 200)}"`
  return `${name} answered, but made no tool call, so it could do no work. Check that the model and its server's chat template support tools. ${said}`
}
