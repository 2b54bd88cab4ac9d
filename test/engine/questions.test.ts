import { expect, test } from 'vitest'
import { KEY, call, scene } from '../support/scene.ts'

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
