import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { steerRun } from '../../src/main/runs/control.ts'
import { corner } from '../documents/samples.ts'
import { put, read, together } from '../stopping/steps.ts'
import { call, say, scene } from '../support/scene.ts'
import { chapter, eventsOf } from './reading.ts'

const SEED = Number(process.env.COMPACTION_SEED ?? 20_260_307)
const PROMPT = 'Never touch the "red" ledger: 赤い帳簿.'
const TOO_LONG = { status: 400, type: 'invalid_request_error', message: 'prompt is too long' }
const files = {
  'small.txt': 'tide',
  'plain.txt': chapter(1),
  'huge.txt': chapter(2, 2000),
  'dense.txt': `${'🦪漢'.repeat(40)}\n`.repeat(200),
  'line.txt': '"🦪\\'.repeat(9000),
  'scan.png': await corner().png(),
}

const oneCall = fc.oneof(
  { weight: 5, arbitrary: fc.constantFrom(...Object.keys(files), 'missing.txt').map(read) },
  fc
    .tuple(fc.constantFrom('x ', '漢'), fc.nat(9000))
    .map(([unit, count]) => put('out.txt', unit.repeat(count))),
  fc.constant(call('no_such_tool')),
)
const reply = fc.oneof(
  {
    weight: 8,
    arbitrary: fc.array(oneCall, { minLength: 1, maxLength: 5 }).map((calls) => together(...calls)),
  },
  fc.constantFrom({ empty: true }, { text: 'Wait.', stop: 'pause_turn' }, say()),
)
const manner = fc.oneof(
  { weight: 5, arbitrary: fc.constant({}) },
  {
    weight: 2,
    arbitrary: fc.integer({ min: 12_000, max: 20_000 }).map((thinkingTokens) => ({ thinkingTokens })),
  },
  fc.constantFrom({ fault: 'cut' }, { status: 529 }),
)
const history = fc.array(
  fc.tuple(reply, manner, fc.nat(4)).map(([what, how, die]) => ({ ...what, ...how, steers: die === 0 })),
  { minLength: 4, maxLength: 8, size: 'max' },
)
const summary = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.constantFrom(say('So far.'), say('要約'.repeat(1500)), say('word '.repeat(4000))),
  },
  fc.constantFrom(
    { empty: true },
    read('small.txt'),
    { text: 'Long.', outputTokens: 7000 },
    { status: 529 },
    TOO_LONG,
  ),
)
const summaries = fc.array(summary, { minLength: 4, maxLength: 8 })

/** Plays the replies, and holds every request to the rules. Returns the kinds of event that it saw. */
async function play(replies, summaryReplies, context) {
  const s = await scene({
    files,
    task: { prompt: PROMPT, limits: { context, usd: 100 }, done_when: [{ files: 'never' }] },
    summaries: summaryReplies,
    script({ n, body, raw }) {
      const [{ run }] = s.host.reader.cards()
      const askedAt = eventsOf(s, run, 'attempt.started').at(-1).seq
      const notes = eventsOf(s, run, 'note.added').filter(({ seq }) => seq < askedAt)
      expect(body.messages[0].content[0].text).toContain(PROMPT)
      for (const { text } of notes) expect(raw).toContain(text)
      const next = replies[n - 1] ?? call('report_blocked', { why: 'The end.' })
      if (next.steers) steerRun(s.host, run, `Note ${n}: use only ü-${n}.csv.`)
      return next
    },
  })
  const { run, reason, detail, tokens } = await s.run()

  expect(`${reason}: ${detail}`).toMatch(/^(blocked|repeating|no_progress|check_failed)|could not be used/)
  expect(tokens).toBeGreaterThanOrEqual(s.api.tokens)
  for (const request of [...s.api.turns, ...s.api.summaries])
    expect(request.tokens).toBeLessThanOrEqual(context)

  let reserved
  let shortenings = 0
  for (const event of s.events(run)) {
    if (event.type === 'attempt.started') reserved = event.reserved
    if (event.cost) {
      expect(event.cost.tokens).toBeLessThanOrEqual(reserved.tokens)
      expect(event.cost.usd).toBeLessThanOrEqual(reserved.usd)
    }
    if (event.type === 'reply.received') shortenings = 0
    if (event.type === 'context.compacted') expect(++shortenings).toBeLessThanOrEqual(3)
  }
  return ['context.compacted', 'context.folded'].filter((type) => eventsOf(s, run, type).length > 0)
}

test('compacting at every position of a history gives only requests that the API takes', async () => {
  const seen = new Set()
  await fc.assert(
    fc.asyncProperty(history, summaries, async (replies, summaryReplies) => {
      for (let at = 1; at <= replies.length; at++) {
        const opened = [read('small.txt'), ...replies]
        for (const type of await play(opened.toSpliced(at, 0, TOO_LONG), summaryReplies, 150_000))
          seen.add(type)
      }
    }),
    { seed: SEED, numRuns: 6, endOnFailure: true },
  )
  expect(seen).toContain('context.compacted')
})

test('no history passes limits.context or a reservation, or loses pinned text', async () => {
  const seen = new Set()
  await fc.assert(
    fc.asyncProperty(
      history,
      summaries,
      fc.constantFrom(4000, 6000, 12_000, 20_000, 40_000),
      async (...given) => {
        for (const type of await play(...given)) seen.add(type)
      },
    ),
    { seed: SEED, numRuns: 40, endOnFailure: true },
  )
  expect(seen.size).toBe(2)
})
