import { expect, test } from 'vitest'
import { decide } from '../../src/main/runs/control.ts'
import { jobFrom, startRun } from '../../src/main/runs/start.ts'
import { describeDecision } from '../../src/shared/views/decisions.ts'
import { FILES, ITEMS, record } from '../fields/job.ts'
import { book, readUpTo, resumed } from '../long-runs/reading.ts'
import { KEY, call, scene, times, until } from '../support/scene.ts'

const permissions = { allow: ['ask_operator'] }
const ASK = call('ask_operator', { question: 'Is "M. & Sons" Moran?', choices: ['Moran', 'Another firm'] })

test('an answer reaches the model as the operator’s word, without its secrets', async () => {
  const s = await scene({ task: { permissions }, script: [ASK] })
  const run = await s.start()
  const { id, tool, question, like } = await s.approval()
  expect([tool, question?.choices, like]).toEqual(['ask_operator', ['Moran', 'Another firm'], undefined])
  await expect(s.call('decide', { id, choice: 'approve' })).rejects.toThrow(/is a question/)
  await expect(s.call('answer', { id, text: ' ' })).rejects.toThrow(/empty/)
  await expect(s.call('answer', { id, text: 'x'.repeat(2001) })).rejects.toThrow(/at most 2,000/)
  s.clock.advance(9 * 3_600_000)
  await s.call('answer', { id, text: `Moran, says ${KEY}` })
  await expect(s.call('answer', { id, text: 'No' })).rejects.toThrow(/it was answered/)

  expect(await run.done).toMatchObject({ reason: 'answered', ok: true, worked_ms: 0 })
  expect(s.resultsOf(1)[0].text).toMatch(/^The operator answered: Moran, says \[REDACTED:[^<]+$/)
  expect(JSON.stringify(s.events(run.id))).not.toContain(KEY)
})

test('only an allow rule that names it offers it, and only then is the model told to ask', async () => {
  for (const [rules, isOffered] of [
    [{ allow: ['*'] }, false],
    [{ ask: ['ask_operator'] }, false],
    [permissions, true],
  ]) {
    const s = await scene({ task: { permissions: rules } })
    await s.run()
    const { tools, system } = s.api.turns[0].body
    expect([tools, system].map((part) => JSON.stringify(part).search(/("|call )ask_operator/) >= 0)).toEqual([
      isOffered,
      isOffered,
    ])
  }
})

test('an approval takes no answer, and a decision from a phone says so', async () => {
  const s = await scene({ files: { a: '1' }, script: [call('delete_file', { path: 'a' })] })
  const run = await s.start()
  const { id } = await s.approval()
  await expect(s.call('answer', { id, text: 'yes' })).rejects.toThrow(/asks for approval/)
  decide(s.host, id, 'deny', 'Keep it.', 'phone')
  await run.done
  expect(s.resultsOf(1)[0].text).toBe('The operator denied this: Keep it.')
  const { decision } = s.events(run.id).find(({ type }) => type === 'approval.decided')
  expect(describeDecision(decision)).toBe('Denied by a person on the phone: Keep it.')
})

test('declined and unanswered questions are no success, and no tries at the boundary', async () => {
  const script = times(4, (n) => call('ask_operator', { question: `Which is number ${n}?` }))
  const s = await scene({ task: { permissions, limits: { approval_wait: '10m' } }, script })
  const run = await s.start()
  for (let n = 0; n < 3; n++) await s.call('decide', { id: (await s.approval()).id, choice: 'deny' })
  await s.approval()
  s.clock.advance(600_000)
  const { reason, ok, flags } = await run.done
  expect([reason, ok, flags.some(({ kind }) => kind === 'boundary')]).toEqual(['answered', false, false])
  expect(s.resultsOf(1)[0].text).toMatch(/declined to answer\.\nDo not guess/)
  expect(s.resultsOf(4)[0].text).toMatch(/within 10m\.\nDo not guess/)
})

test('a question that is too long keeps nobody waiting', async () => {
  const s = await scene({
    task: { permissions },
    script: [call('ask_operator', { question: 'x'.repeat(1001) })],
  })
  await s.run()
  expect(s.resultsOf(1)[0].text).toMatch(/Bad input.*1000/)
})

test('a question outlives a restart, and its answer a compaction', async () => {
  const reads = readUpTo(12)
  const script = (turn) => (turn.n === 1 ? ASK : reads({ ...turn, n: turn.n - 1 }))
  const s = await scene({ files: book(12), task: { permissions, limits: { context: 14_000 } }, script })
  const run = await s.start()
  const { id } = await s.approval()
  run.halt({ reason: 'interrupted', detail: 'Gone.' })
  await run.done
  const going = resumed(s, run.id)
  expect((await s.approval()).id).toBe(id)
  await s.call('answer', { id, text: 'Yes, since the merger.' })
  await going
  expect(s.api.summaries.length).toBeGreaterThan(0)
  expect(JSON.stringify(s.api.turns.at(-1).body.messages[0])).toMatch(/M\. & Sons.*since the merger/)
})

test('other items go on meanwhile, and later ones are told the answer', async () => {
  const opening = ({ body }) => JSON.stringify(body.messages[0])
  const held = Promise.withResolvers()
  const s = await scene({
    files: { a: '', b: '', c: '' },
    task: { permissions, items: { files: '?', renamed_to: '^done', separately: true, parallel: 1 } },
    async script(turn) {
      const [, item] = /item only: (\w)/.exec(opening(turn))
      const rename = call('move_file', { from: item, to: `done-${item}` })
      if (item === 'b') await held.promise
      return (item === 'a' ? [ASK, rename] : [rename])[(turn.body.messages.length - 1) / 2]
    },
  })
  const run = await s.start()
  const { id, item } = await s.approval()
  await until(() => s.api.turns.length === 2)
  await s.call('answer', { id, text: 'Moran' })
  await until(() => run.journal.state.answers.length === 1)
  held.resolve()
  expect([item, (await run.done).reason]).toEqual(['a', 'verified'])
  expect(opening(s.api.turns.at(-1))).toMatch(/item only: c.*asked, about a.*answered: Moran/)
})

test.each([
  ['fields', ITEMS, (item) => record(item, 'Tierney', 77.5)],
  [
    'names',
    { files: '*.txt', renamed_to: '_' },
    (from) => call('move_file', { from, to: `${from[0]}_77.50.txt` }),
  ],
])(
  'with %s, an answer is a source for its own item alone, and a question for none',
  async (_how, items, enter) => {
    const ask = (question) => call('ask_operator', { question })
    const s = await scene({
      files: FILES,
      task: { permissions, items },
      script: [ask('What is the total of a.txt?'), ask('Is b.txt 77.50?'), enter('a.txt'), enter('b.txt')],
    })
    const run = await s.start()
    for (const text of ['Tierney, 77.50', 'No.'])
      await s.call('answer', { id: (await s.approval()).id, text })
    const unsupported = (await run.done).flags.filter(({ kind }) => kind === 'unsupported_value')
    expect([...new Set(unsupported.map(({ item }) => item))]).toEqual(['b.txt'])
  },
)

test('in a trial nobody is asked', async () => {
  const s = await scene({ task: { permissions }, script: [ASK] })
  const run = await startRun(s.host, { ...jobFrom(s.taskFile), trial: { of: 'an eval' } })
  expect(await run.done).toMatchObject({ trial: true, ok: false })
  expect(s.resultsOf(1)[0].text).toMatch(/^Nobody is there to answer/)
})

test('on the command line an answer may start with a dash, and a misspelt flag is no answer', async () => {
  const s = await scene({ task: { permissions }, script: [ASK] })
  const run = await s.start()
  const { id } = await s.approval()
  expect((await s.cli('answer', id, 'yes', '--jsno')).code).toBe(2)
  expect((await s.cli('answer', id, '-5 kg', '--json')).code).toBe(0)
  await run.done
  expect(s.resultsOf(1)[0].text).toBe('The operator answered: -5 kg')
})
