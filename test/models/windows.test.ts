// Runs on servers whose windows are small, and that each meet a full one in their own way.
import { expect, test } from 'vitest'
import { resumeRun } from '../../src/main/runs/resume.ts'
import { corner, pdf, xlsx } from '../documents/samples.ts'
import { call, say, scene, times } from '../support/scene.ts'
import { toolsOn } from '../tools/toolbox.ts'

const PAGES = 14
const page = (n) => times(60, (line) => `Page ${n}, line ${line}: landed and weighed at the quay.`).join('\n')
const READING = {
  task: { prompt: 'Read every page of the harbour book.' },
  files: Object.fromEntries(times(PAGES, (n) => [`${n}.txt`, page(n)])),
  script: times(PAGES, (n) => call('read_file', { path: `${n}.txt` })),
}
const LLAMA_CPP = {
  '/props': { default_generation_settings: { n_ctx: 8000 }, modalities: { vision: false } },
}
const learnt = (s, run) =>
  s.events(run).flatMap(({ type, tokens }) => (type === 'window.learnt' ? [tokens] : []))

test('a window that the server states is never passed, by a request or by its longest reply', async () => {
  const s = await scene({ ...READING, window: 8000, chat: { pages: LLAMA_CPP } })
  expect(await s.run()).toMatchObject({ reason: 'answered', steps: PAGES + 1 })
  expect(s.api.tooLong).toBe(0)
  for (const { tokens, body } of [...s.api.turns, ...s.api.summaries])
    expect(tokens + body.max_tokens).toBeLessThanOrEqual(8000)
})

test('a window is learnt from one refusal, and a resume asks afresh', async () => {
  const s = await scene({ ...READING, window: 8000, chat: {} })
  const { run, reason } = await s.run()
  expect([reason, s.api.tooLong, learnt(s, run)]).toEqual(['answered', 1, [8000]])
  const resumed = await resumeRun(s.host, run)
  await resumed.done
  expect(resumed.journal.state.window).toBeNull()
})

test('nothing runs from a reply to a request that was cut', async () => {
  const script = ({ n, wasCut }) =>
    wasCut ? call('write_file', { path: 'lost.txt', content: '' }) : READING.script[n - 1]
  const s = await scene({ ...READING, script, window: 8000, chat: { cuts: true } })
  expect((await s.run()).reason).toBe('answered')
  expect(s.api.turns.filter(({ wasCut }) => wasCut)).toHaveLength(1)
  expect(s.exists('lost.txt')).toBe(false)
})

test('a full window that is reported as the limit of the reply is learnt', async () => {
  const script = ({ n }) => ({ ...READING.script[n - 1], ...(n > PAGES && say()), outputTokens: 1200 })
  const s = await scene({ ...READING, script, window: 9000, chat: {} })
  const { run, reason } = await s.run()
  expect([reason, s.api.tooLong, learnt(s, run)]).toEqual(['answered', 0, [9000]])
})

test('a model that answers a request for a summary with a call is asked again with no tools', async () => {
  const s = await scene({ ...READING, window: 8000, chat: { deaf: true, pages: LLAMA_CPP } })
  expect((await s.run()).reason).toBe('answered')
  const [first, second] = s.api.summaries
  expect([Boolean(first.body.tools), second.body.tools]).toEqual([true, undefined])
  expect(second.raw).toMatch(/harbour book.*Call: read_file.*Page 1, line 9/)
})

test('a task that does not fit the window ends with the cause', async () => {
  const s = await scene({ window: 1000, chat: {} })
  expect(await s.run()).toMatchObject({
    reason: 'error',
    detail: expect.stringMatching(/window of 1,000 tokens/),
  })
})

test('a model that cannot see is told so, and is sent no picture', async () => {
  const files = { 'a.png': await corner().png() }
  const s = await scene({ files, script: [call('read_file', { path: 'a.png' })], chat: { pages: LLAMA_CPP } })
  await s.run()
  expect(s.resultsOf(1)[0].text).toMatch(/cannot see pictures/)
  expect(s.api.turns[1].raw).not.toMatch(/data:image/)
})

const MARKS = times(300, (n) => `mark-${n}-end`)
const cell = (text) => `<row><c t="inlineStr"><is><t>${text}</t></is></c></row>`

test.each([
  ['a workbook', async () => ({ a: await xlsx(MARKS.map(cell).join('')) }), 'read_file', { path: 'a' }],
  [
    'a PDF',
    () => ({ a: pdf(times(30, (n) => MARKS.slice(n * 10 - 10, n * 10))) }),
    'read_file',
    { path: 'a' },
  ],
  ['a search', () => ({ a: MARKS.join('\n') }), 'search_files', { pattern: 'mark' }],
  ['a listing', () => Object.fromEntries(MARKS.map((name) => [name, ''])), 'list_files', {}],
])('pages of %s fit a small room, and skip nothing', async (_, files, tool, input) => {
  const tools = toolsOn(await files(), 1500)
  const seen = []
  for (let offset = 1; offset;) {
    const text = await tools.call(tool, { ...input, offset })
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(1500)
    seen.push(...text.match(/mark-\d+-end/g))
    offset = Number(/Continue with offset=(\d+)/.exec(text)?.[1])
  }
  expect(new Set(seen)).toEqual(new Set(MARKS))
  expect(seen).toHaveLength(MARKS.length)
})
