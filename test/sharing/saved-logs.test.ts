import fs from 'node:fs'
import { expect, test } from 'vitest'
import { handlersFor } from '../../src/main/review/handlers.ts'
import { MAX_HELD_LOGS } from '../../src/main/review/opened-logs.ts'
import { savedEventsIn } from '../../src/main/review/saved-log.ts'
import { judgeSaved, surveyLog } from '../../src/main/review/verify.ts'
import { extendRecord } from '../../src/renderer/run/record.ts'
import { call, scene } from '../support/scene.ts'

async function saved() {
  const s = await scene({
    files: { 'a.txt': 'Nét 41,5 kg' },
    task: { items: { files: '*', renamed_to: '^b' } },
    script: [call('read_file', { path: 'a.txt' }), call('move_file', { from: 'a.txt', to: 'b.txt' })],
  })
  const summary = await s.run()
  const api = handlersFor(s.host)
  const { text } = await api.exportRun({ run: summary.run, format: 'log' })
  const open = (content) => api.openLog({ name: 'x.jsonl', base64: Buffer.from(content).toString('base64') })
  const replayed = ({ run }) => extendRecord(undefined, api.savedEvents({ run, after: 0 }).events).state
  return { ...s, summary, api, text, open, replayed }
}

test('a log opens as it was, however it was saved, and stays out of the store', async () => {
  const { root, host, summary, api, text, open, replayed } = await saved()
  fs.writeFileSync(`${root}/x.jsonl`, `\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')
  for (const log of [await open(text), await api.openLog({ path: `${root}/x.jsonl` })]) {
    expect(log).toMatchObject({ chain: { ok: true, head: summary.head }, warnings: [] })
    expect(log.card).toMatchObject({ ...summary, run: expect.stringMatching(/^saved-/) })
    expect(replayed(log).start.run).toBe(log.run)
  }
  expect(host.reader.cards()).toHaveLength(1)
})

test('an edited log is shown whole, with the break named', async () => {
  const { text, open } = await saved()
  expect(await open(text.replace('41,5', '43,8'))).toMatchObject({
    chain: { ok: false, first_bad_event: 7 },
    card: { reason: 'verified' },
  })
})

test('whichever line is missing or cut, the page can replay what it is given', async () => {
  const { text, open, replayed } = await saved()
  const lines = text.trim().split('\n')
  for (let at = 1; at < lines.length - 1; at++) {
    for (const damaged of [lines.toSpliced(at, 1), lines.with(at, lines[at].slice(0, 40))]) {
      const log = await open(damaged.join('\n'))
      expect([log.chain.first_bad_event, replayed(log).seq]).toEqual([at + 1, log.shown])
    }
  }
})

test('a log whose tail is cut off is never called whole', async () => {
  const s = await saved()
  const { run } = s.summary
  const lines = s.text.trim().split('\n')
  const alone = (content) => judgeSaved(surveyLog(savedEventsIn(Buffer.from(content))), undefined)
  expect((await s.open(s.text)).chain.known).toContain('the same as run')
  expect(alone(s.text)).toMatchObject({
    ended: true,
    warnings: [],
    known: expect.stringContaining('Only a head'),
  })
  for (let kept = 1; kept < lines.length; kept++) {
    const cut = lines.slice(0, kept).join('\n')
    expect(alone(cut)).toMatchObject({
      ok: true,
      ended: false,
      warnings: [expect.stringContaining('stops before')],
    })
    expect((await s.open(cut)).warnings[1]).toContain(`only the first ${kept} of the ${lines.length} events`)
  }
  const bytes = Buffer.from(s.text)
  for (const end of [bytes.length - 9, bytes.indexOf('é') + 1])
    expect(alone(bytes.subarray(0, end))).toMatchObject({
      ok: false,
      problem: expect.stringContaining('cut off'),
    })

  await s.call('undo', { run, unseen: true })
  expect((await s.open(s.text)).chain).toMatchObject({
    ended: true,
    warnings: [expect.stringContaining('only the first')],
  })
  fs.writeFileSync(`${s.root}/early.jsonl`, s.text)
  expect(await s.cli('verify', 'early.jsonl')).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^Warning: It has only/),
  })
})

test('a live run is not taken for one that was cut off', async () => {
  const s = await scene({ task: { permissions: { ask: ['list_files'] } }, script: [call('list_files')] })
  const { id: run } = await s.start()
  await s.approval()
  expect(await s.call('verify', { run })).toMatchObject({ ok: true, ended: false, warnings: [] })
})

test('the replay stops before an event that makes no sense', async () => {
  const { text, open, replayed } = await saved()
  for (const [from, to, warning] of [
    ['"step":2', '"step":4000000000', 'out of order'],
    ['"call":0', '"call":7', 'never made'],
    [/(?<="seq":5,"at":)\d+/, '1e300', 'at: '],
    ['{"path":"a.txt"}', `${'['.repeat(9999)}${']'.repeat(9999)}`, 'nested'],
    ['{"path":"a.txt"}', `[${'0,'.repeat(5e6)}0]`, 'JSON values'],
  ]) {
    const log = await open(text.replace(from, to))
    expect(log.warnings).toEqual([expect.stringContaining(warning)])
    expect(replayed(log).seq).toBe(log.shown)
  }
})

test('what cannot be opened is refused with the cause', async () => {
  const { api, text, open } = await saved()
  await expect(open('')).rejects.toThrow('is not a log')
  await expect(open('item,status\n')).rejects.toThrow('is not JSON')
  await expect(open(text.replace(/"v":\d+/, '"v":99'))).rejects.toThrow('newer Nightdesk')
  const { run } = await open(text)
  for (let more = 1; more <= MAX_HELD_LOGS; more++) await open(text + '\n'.repeat(more))
  expect(() => api.savedLog({ run })).toThrow('no longer open')
})
