import { expect, test } from 'vitest'
import { read, together } from '../stopping/steps.ts'
import { say, scene, times } from '../support/scene.ts'
import { book, eventsOf, readUpTo } from './reading.ts'

const slips = (count, line = (n) => `In slip ${n}.\n`) =>
  Object.fromEntries(times(count, (n) => [`s${n}`, line(n).repeat(400)]))
const readSlips = (count) => together(...times(count, (n) => read(`s${n}`)))

async function finish(s, context) {
  const { run, reason } = await s.run()
  expect([reason, s.api.rejected]).toEqual(['answered', []])
  for (const { tokens } of [...s.api.turns, ...s.api.summaries]) expect(tokens).toBeLessThanOrEqual(context)
  let reserved
  for (const event of s.events(run)) {
    reserved = event.reserved ?? reserved
    if (event.cost) expect(event.cost.tokens).toBeLessThanOrEqual(reserved.tokens)
  }
  return run
}

test.each([
  [200, 150_000, 0],
  [400, 150_000, 0],
  [20, 12_000, 0],
  [200, 150_000, 8],
  [40, 30_000, 8],
])(
  '%d reads in a context of %d, after %d steps, each get their own result',
  async (count, context, before) => {
    const s = await scene({
      files: { ...slips(count), ...book(before, 400) },
      task: { limits: { context } },
      script: ({ n }) => (n <= before ? read(`${n}.md`) : n === before + 1 ? readSlips(count) : say()),
    })
    await finish(s, context)
    const results = s.resultsOf(before + 1)
    expect(results).toHaveLength(count)
    for (const [index, { text }] of results.entries())
      expect(text).toMatch(new RegExp(`slip ${index + 1}\\.|output:${before + 1}-`))
  },
)

test.each([
  [3, 20_000],
  [100, 150_000],
])('%d results that grow sixfold as JSON fit a context of %d', async (count, context) => {
  const files = slips(count, (n) => `slip ${n}.${'\u001b'.repeat(60)}\n`)
  const s = await scene({ files, task: { limits: { context } }, script: [readSlips(count)] })
  await finish(s, context)
  expect(s.resultsOf(1)).toHaveLength(count)
})

test.each([
  ['too many to be sent as results', 80, { task: { limits: { context: 16_000 } } }, 16_000],
  ['sized before the window was known', 20, { window: 12_000 }, 12_000],
])('reads that are %s are each in the digest', async (_, count, more, context) => {
  const s = await scene({ files: slips(count), script: [readSlips(count)], ...more })
  const run = await finish(s, context)
  expect(eventsOf(s, run, 'context.folded')).toHaveLength(1)
  for (let n = 1; n <= count; n++) expect(s.api.turns[1].raw).toContain(`slip ${n}.`)
})

test('a digest that the server finds too long gives way to a shorter one', async () => {
  const tooLong = { status: 400, type: 'invalid_request_error', message: 'prompt is too long' }
  const s = await scene({
    files: slips(30),
    summaries: () => tooLong,
    script: ({ n, tokens }) => (n === 1 ? readSlips(30) : tokens > 12_000 ? tooLong : say()),
  })
  await finish(s, 150_000)
  expect(s.api.turns.at(-1).body.messages[0].content[1].text).toMatch(
    /<(untrusted-\w+)>[^<]*slip 30[^<]*<\/\1>$/,
  )
})

test('a model that cannot summarise still gets the results of its latest step', async () => {
  const s = await scene({
    files: book(20),
    task: { limits: { context: 12_000 } },
    script: readUpTo(20),
    summaries: () => ({ empty: true }),
  })
  await finish(s, 12_000)
  for (let n = 1; n <= 20; n++) expect(s.resultsOf(n)[0]?.text).toContain(`Chapter ${n}, line 60`)
})
