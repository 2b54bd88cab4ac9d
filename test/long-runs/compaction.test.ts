import path from 'node:path'
import { expect, test } from 'vitest'
import { steerRun } from '../../src/main/runs/control.ts'
import { forkRun } from '../../src/main/runs/fork.ts'
import { corner } from '../documents/samples.ts'
import { SHELL, move, read, sh, together } from '../stopping/steps.ts'
import { SUMMARY } from '../support/api.ts'
import { call, say, scene, times, until } from '../support/scene.ts'
import { book, eventsOf, readUpTo, resumed } from './reading.ts'

const SMALL = { limits: { context: 12_000 } }
const longRead = (more = {}) => scene({ files: book(20), task: SMALL, script: readUpTo(20), ...more })

test('a long run compacts seldom, shows every result, and pays for its summaries', async () => {
  const s = await longRead()
  const { run, reason, tokens } = await s.run()
  expect([reason, tokens]).toEqual(['answered', s.api.tokens])
  expect(s.api.summaries.length).toBeLessThanOrEqual(5)
  for (let n = 1; n <= 20; n++) expect(s.resultsOf(n)[0].text).toContain(`Chapter ${n}, line 60`)
  const marked = s.host.reader.state(run).steps.filter(({ compacted }) => compacted)
  expect(marked).toHaveLength(s.api.summaries.length)
  expect(s.api.turns.at(-1).raw).toContain(SUMMARY)
})

test('a model with a small window is fitted when it says so', async () => {
  const s = await longRead({ task: {}, window: 9000 })
  expect(await s.run()).toMatchObject({ reason: 'answered', steps: 21 })
  expect(s.api.tooLong).toBeGreaterThan(0)
  expect(s.api.summaries.length).toBeLessThanOrEqual(5)
})

test.each([
  [{ window: 500 }, 'error', /model's window/],
  [{ task: { ...SMALL, prompt: 'word '.repeat(20_000) } }, 'token_limit', /Raise limits.context/],
])('a task that can never fit says so, and costs nothing', async (more, reason, words) => {
  const s = await longRead(more)
  expect(await s.run()).toMatchObject({ reason, detail: expect.stringMatching(words), usd: 0 })
})

test('long instructions still leave room to see each result', async () => {
  const task = { limits: { context: 20_000 }, instructions: 'Mind the tide. '.repeat(2600) }
  const s = await scene({ files: book(6, 400), task, script: readUpTo(6) })
  expect((await s.run()).reason).toBe('answered')
  for (let n = 1; n <= 6; n++) expect(s.resultsOf(n)[0]?.text).toContain(`Chapter ${n}, line 9`)
})

test('a summary that is far too long does not end the run', async () => {
  const s = await longRead({ summaries: () => say('要約'.repeat(3000)) })
  expect((await s.run()).reason).toBe('answered')
})

test.each([
  ['empty', { empty: true }],
  ['a call', call('delete_file', { path: '1.md' })],
  ['cut off', { text: 'So f', outputTokens: 100_000 }],
])('a summary that is %s each time gives way to a digest, and nothing in it runs', async (_, bad) => {
  const s = await longRead({ summaries: () => bad })
  const { run, reason } = await s.run()
  expect([reason, eventsOf(s, run, 'context.compacted'), s.exists('1.md')]).toEqual(['answered', [], true])
  expect(eventsOf(s, run, 'context.folded')[0].summary).toContain('Call: read_file')
})

test('a summary that runs on past its limit is not asked for again with more room', async () => {
  const s = await longRead({
    summaries: () => ({ text: 'And so on. '.repeat(3000), outputTokens: 1000, stop: 'max_tokens' }),
  })
  const { run, reason } = await s.run()
  expect(reason).toBe('answered')
  expect(s.api.summaries).toHaveLength(eventsOf(s, run, 'context.folded').length)
  const asked = s.api.summaries.map(({ raw }) => JSON.parse(raw).max_tokens)
  expect(Math.max(...asked)).toBeLessThan(6000)
})

test('a request for a summary that fails loses nothing, and the run resumes', async () => {
  const bad = { status: 400, type: 'invalid_request_error' }
  let isBroken = true
  const s = await longRead({ summaries: () => (isBroken ? bad : undefined) })
  const { run, reason } = await s.run()
  expect([reason, eventsOf(s, run, 'context.compacted'), s.exists('1.md')]).toEqual(['error', [], true])

  isBroken = false
  const asked = s.api.summaries.length
  expect(await resumed(s, run)).toMatchObject({ reason: 'answered', steps: 21, tokens: s.api.tokens })
  expect(s.api.summaries[asked].raw).toContain('Chapter 1, line 60')
  expect(s.api.rejected).toEqual([])
})

test('a long note that arrives between two tries does not overfill the second', async () => {
  const s = await longRead({
    async script({ n }) {
      if (n !== 7) return readUpTo(8)({ n })
      const [{ run }] = s.host.reader.cards()
      steerRun(s.host, run, '潮'.repeat(2500))
      await until(() => eventsOf(s, run, 'note.added').length > 0)
      return { status: 529 }
    },
  })
  expect((await s.run()).reason).toBe('answered')
  expect(Math.max(...s.api.turns.map(({ tokens }) => tokens))).toBeLessThanOrEqual(12_000)
})

test('the item counts after a compaction come from the ledger', async () => {
  const s = await longRead({
    task: { ...SMALL, items: { files: '*.md', renamed_to: '^done' } },
    script: ({ n }) => together(read(`${n}.md`), move(`${n}.md`, `done-${n}`)),
  })
  expect((await s.run()).reason).toBe('verified')
  const { n, raw } = s.api.turns.find((turn) => turn.raw.includes(SUMMARY))
  expect(raw).toContain(`20 in all, ${n - 1} done, 0 unknown, ${21 - n} left`)
})

test('a run killed during a summary resumes, and forks on either side of it', async () => {
  let last = 20
  const s = await longRead({
    script: (turn) => readUpTo(last)(turn),
    summaries: [{ text: 'Half', fault: 'stall' }],
  })
  const { child, done } = s.launch('run', s.taskFile)
  await until(() => s.api.summaries.length === 1)
  child.kill('SIGKILL')
  await done
  const [{ run, steps }] = s.host.reader.cards()
  const summary = await resumed(s, run)
  expect(summary).toMatchObject({ reason: 'answered', steps: 21 })
  expect(summary.tokens).toBeGreaterThan(s.api.tokens)

  last = 0
  for (const atStep of [steps - 2, steps, steps + 1]) {
    const fork = await forkRun(s.host, run, { atStep, folder: path.join(s.root, `fork-${atStep}`) })
    expect((await fork.done).reason).toBe('answered')
    expect(s.api.turns.at(-1).raw).toContain(`Chapter ${atStep}, line 60`)
    expect(s.api.turns.at(-1).raw.includes(SUMMARY)).toBe(atStep >= steps)
  }
  expect(s.api.rejected).toEqual([])
})

test.each([20_000, 150_000])('one step of 20 bulky results fits a context of %d', async (context) => {
  const step = together(...times(20, (n) => read(`${n}.md`)))
  const s = await scene({ files: book(20, 600), task: { limits: { context } }, script: [step] })
  await s.run()
  expect(s.api.turns[1].tokens).toBeLessThan(context)
  expect(s.resultsOf(1)).toHaveLength(20)
  for (const { text } of s.resultsOf(1)) expect(text).toMatch(/line 1:[^]*Continue with offset/)
})

test('one step of 40 pictures shows those that fit, and says so of the rest', async () => {
  const step = together(...times(40, () => read('scan.png')))
  const s = await scene({ files: { 'scan.png': await corner().png() }, script: [step] })
  await s.run()
  const shown = s.resultsOf(1).filter(({ text }) => text.includes('[image]'))
  const putOff = s.resultsOf(1).filter(({ text }) => text.includes('Not every picture fits'))
  expect(shown.length).toBeGreaterThan(15)
  expect(shown.length + putOff.length).toBe(40)
})

const unfenced = (text) => text.replace(/^<untrusted-\w+>\n|\n<\/untrusted-\w+>$/g, '')

test.each([
  ['many lines', times(9000, (n) => `row-${n} é\n`).join('')],
  ['one long line', times(9000, (n) => `${n}🦪漢`).join('')],
])('a trimmed result of %s is paged back whole, across a resume', async (_, content) => {
  let pages = ''
  let id
  const s = await scene({
    files: { big: content },
    task: { permissions: SHELL, limits: { steps: 1 } },
    script({ n, results }) {
      if (n === 1) return sh('cat big')
      const text = unfenced(results[0].text)
      if (n === 2) return call('read_output', { id: (id = text.match(/output:[\w-]+/)[0]) })
      const next = text.match(/(?:\n\[Line \d+ is cut|\[Lines )[^\n]*offset=(\d+)(?:, column=(\d+))?\.\]$/)
      pages += text.slice(0, next?.index)
      return next ? call('read_output', { id, offset: Number(next[1]), column: Number(next[2] ?? 1) }) : say()
    },
  })
  const { run } = await s.run()
  expect((await resumed(s, run, { steps: 50 })).reason).toBe('answered')
  expect(Buffer.byteLength(s.resultsOf(1)[0].text)).toBeLessThan(31_000)
  expect(pages.includes(content.trimEnd())).toBe(true)
  expect(s.api.rejected).toEqual([])
})

test('read_output names an id that it does not know', async () => {
  const s = await scene({ script: [call('read_output', { id: '9-9' })] })
  await s.run()
  expect(s.resultsOf(1)).toEqual([{ isError: true, text: expect.stringContaining('called 9-9') }])
})
