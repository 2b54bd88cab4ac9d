import fs from 'node:fs'
import { SaxesParser } from 'saxes'
import { expect, test } from 'vitest'
import { junitOf } from '../../src/main/cli/junit.ts'
import { call, scene } from '../support/scene.ts'
import { eachTrial, writeSuite } from './support.ts'

function tagsIn(xml) {
  const tags = []
  const parser = new SaxesParser()
  parser.on('opentag', ({ name, attributes }) => tags.push({ tag: name, ...attributes }))
  parser.write(xml).close()
  return tags
}

test('a failing suite exits 3, names the step, and writes JUnit', async () => {
  const s = await scene({ script: eachTrial(call('list_files')) })
  const suite = writeSuite(s, {}, { graders: [{ never_called: 'list_files' }] })
  const { code, stdout } = await s.cli('eval', suite, '--trials', '3', '--junit', 'out/junit.xml')
  expect(code).toBe(3)
  expect(stdout).toMatch(/failed +0\/3 +0% \(0-56%\)[^]*never calls list_files \(run \w{12}, step 1\)/)
  expect(stdout).toMatch(/^suite: 1 case, 3 trials. It costs at most \$5;/)
  const tags = tagsIn(fs.readFileSync(`${s.root}/out/junit.xml`, 'utf8'))
  expect(tags[0]).toMatchObject({ tests: '3', failures: '3' })
  const times = tags.filter(({ tag }) => tag === 'testcase').map(({ time }) => Number(time))
  expect(Math.min(...times)).toBeGreaterThan(0)
  expect(tags[1]).toMatchObject({
    time: times.reduce((a, b) => a + b).toFixed(3),
    timestamp: expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/),
  })
})

test("a trial that the API failed is left out of the last line's trials", async () => {
  const s = await scene({ script: [{ status: 400 }] })
  const { code, summary } = await s.cli('eval', writeSuite(s, { trials: 3, parallel: 1 }), '--json')
  expect([code, summary.cases[0]]).toMatchObject([
    0,
    { task: 'task.json', trials: 2, passed: 2, api_errors: 1 },
  ])
})

test.each([
  ['--junit', 'task.json/junit.xml', /cannot be written/],
  ['--junit', 'suite.json', /would overwrite/],
  ['--usd', '0', /more than 0/],
])('%s %s is refused before money is spent', async (option, value, message) => {
  const s = await scene()
  const { code, stderr } = await s.cli('eval', writeSuite(s), option, value)
  expect([code, stderr, s.api.turns]).toEqual([2, expect.stringMatching(message), []])
})

test('JUnit is well formed whatever the text, and keeps the outcomes apart', () => {
  const text = '<a b="c">&amp; ]]> \0\u001B[31m \uD800 \uFFFF 🦪\n'
  const trials = ['passed', 'failed', 'cut_off', 'api_error'].map((outcome) => ({
    run: 'abc',
    outcome,
    failures: outcome === 'passed' ? [] : [{ title: text, detail: text }],
    usd: 0,
    steps: 1,
  }))
  const tags = tagsIn(
    junitOf({ name: text, startedAt: 0, minPassRate: 1, cases: [{ name: text, model: text, trials }] }),
  )
  expect(tags[0]).toMatchObject({ tests: '4', failures: '1', errors: '1', skipped: '1' })
  const messages = tags.filter(({ message }) => /^<a b="c">&amp; ]]>.*🦪\n$/.test(message))
  expect(messages.map(({ tag }) => tag)).toEqual(['failure', 'skipped', 'error'])
})
