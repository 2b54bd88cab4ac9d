import { expect, test } from 'vitest'
import { loadSuite } from '../../src/main/evals/suite-file.ts'
import { describeEvalCost, shortfallOf } from '../../src/shared/views/eval-cost.ts'
import { call, scene } from '../support/scene.ts'
import { evaluate, writeSuite } from './support.ts'

/** Ten steps, for about $1.51. */
function dear({ body }) {
  const step = (body.messages.length + 1) / 2
  const reply = step < 10 ? call('write_file', { path: `${step}`, content: 'x' }) : { text: 'Done.' }
  return { ...reply, outputTokens: 15_000 }
}

function tally({ cases: [{ trials }] }) {
  const scored = trials.filter(({ outcome }) => outcome === 'passed').length
  return { scored, halves: trials.filter(({ run }) => run).length - scored }
}

test('a saved run is sized so that every trial is scored, and says its cost first', async () => {
  const s = await scene({ script: dear })
  const { run, usd } = await s.run()
  const { path } = await s.call('saveAsEval', { run })
  const cost = await s.call('estimateEval', { path })
  expect(describeEvalCost(cost)).toMatch(/3 trials. It will likely cost about \$4.5\d, and at most \$7/)
  expect([shortfallOf(cost), s.api.usd]).toEqual([null, expect.closeTo(usd)])
  expect(shortfallOf(await s.call('estimateEval', { path, trials: 10 }))).toMatch(
    /budget of .* covers about 4/,
  )
  expect(tally(await evaluate(s, path))).toEqual({ scored: 3, halves: 0 })
})

test('a saved task has the limits that the run needed', async () => {
  const s = await scene({ script: dear, task: { limits: { usd: 0.5, steps: 5 } } })
  const { run } = await s.run()
  await s.call('resume', { run, limits: { usd: 3, steps: 20, time: '3h' } })
  await s.host.live.get(run)?.done
  const { job } = loadSuite((await s.call('saveAsEval', { run })).path).cases[0]
  expect(job.task.limits).toMatchObject({ usd: 3, steps: 20, time: '10800s' })
})

test.each([
  ["the suite's budget", { usd: 5 }, {}],
  ['the daily ceiling', { usd: 50 }, { daily_usd: 5 }],
])('%s leaves whole trials, and the next estimate warns of it', async (cap, suite, settings) => {
  const s = await scene({ script: dear, settings })
  const path = writeSuite(s, { trials: 10, ...suite })
  const record = await evaluate(s, path)
  expect(tally(record)).toEqual({ scored: 3, halves: 0 })
  expect(record.cases[0].trials[3].failures[0].detail).toContain(`was left of ${cap}`)
  expect(shortfallOf(await s.call('estimateEval', { path }))?.toLowerCase()).toContain(cap)
})

test('trials that are far dearer than expected finish oldest first', async () => {
  const s = await scene({ script: dear, task: { limits: { time: '1000h' } } })
  const record = await evaluate(s, writeSuite(s, { trials: 10 }, { likely_usd: 0.01 }))
  expect(tally(record).scored).toBeGreaterThanOrEqual(2)
  expect(s.api.usd).toBeLessThanOrEqual(5)
})

test('with money for them all, trials run side by side', async () => {
  const together = Promise.withResolvers()
  const s = await scene({
    async script({ n }) {
      if (n === 3) together.resolve()
      await together.promise
      return { text: 'Done.' }
    },
  })
  const record = await evaluate(s, writeSuite(s, { trials: 3, parallel: 3, usd: 3 }, { likely_usd: 0.1 }))
  expect(tally(record)).toEqual({ scored: 3, halves: 0 })
})
