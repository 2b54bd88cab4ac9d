import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { replay } from '../../src/shared/log/reducer.ts'
import { verifyChain } from '../../src/main/store/chain.ts'
import { call, fresh, scene } from '../support/scene.ts'

const size = fc.oneof(fc.integer({ min: 1, max: 4000 }), fc.integer({ min: 4000, max: 70_000 }))
const path = fc.constantFrom('dense.txt', 'plain.txt', 'missing.txt', '../outside.txt')
const content = fc.oneof(
  fc.nat().map((n) => fresh({ n })),
  path.map((name) => call('read_file', { path: name })),
  fc.constantFrom({ empty: true }, call('no_such_tool'), {
    calls: [
      ['list_files', {}],
      ['read_file', { path: 'dense.txt' }],
    ],
  }),
)
const manner = fc.oneof(
  { weight: 4, arbitrary: size.map((outputTokens) => ({ outputTokens })) },
  { weight: 2, arbitrary: size.map((thinkingTokens) => ({ thinkingTokens })) },
  size.map((outputTokens) => ({ outputTokens, fault: 'cut' })),
  fc.constantFrom(
    { fault: 'overloaded' },
    { status: 529 },
    { stop: 'pause_turn' },
    { brokenJson: true },
    { noUsage: true },
  ),
)
const replies = fc.array(
  fc.tuple(content, manner, fc.boolean()).map(([what, how, inUs]) => ({ ...what, ...how, inUs })),
  { minLength: 5, maxLength: 30, size: 'max' },
)
const limits = fc.record({
  usd: fc.integer({ min: 1, max: 150 }).map((cents) => cents / 100),
  tokens: fc.integer({ min: 5000, max: 400_000 }),
  steps: fc.integer({ min: 1, max: 25 }),
})
const files = { 'dense.txt': `${'🦪漢'.repeat(40)}\n`.repeat(60), 'plain.txt': 'tide '.repeat(500) }

test('no sequence of replies and failures passes a cap', async () => {
  const reasons = new Set()
  await fc.assert(
    fc.asyncProperty(replies, limits, async (script, caps) => {
      const s = await scene({ files, script, task: { limits: caps } })
      const summary = await s.run()
      reasons.add(summary.reason)
      expect(s.api.usd).toBeLessThanOrEqual(summary.usd + 1e-8)
      expect(s.api.tokens).toBeLessThanOrEqual(summary.tokens)
      for (const cap of ['usd', 'tokens', 'steps']) expect(summary[cap]).toBeLessThanOrEqual(caps[cap])
    }),
    { seed: 20_260_305, numRuns: 60 },
  )
  expect([...reasons]).toEqual(expect.arrayContaining(['spend_limit', 'token_limit', 'step_limit']))
})

test('live state equals the replayed log at every event', async () => {
  await fc.assert(
    fc.asyncProperty(replies, async (script) => {
      const s = await scene({ files, script })
      const run = await s.start()
      const seen = []
      run.journal.onEvent(() => seen.push(structuredClone(run.journal.state)))
      const { head } = await run.done
      const events = s.events(run.id)
      expect(seen).toHaveLength(events.length - 1)
      for (const live of seen) expect(replay(events, live.seq)).toEqual(live)
      expect(verifyChain(s.host.store.log.stored(run.id), head).ok).toBe(true)
    }),
    { seed: 20_260_306, numRuns: 15 },
  )
})
