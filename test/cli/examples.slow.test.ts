import fs from 'node:fs'
import { expect, test, vi } from 'vitest'
import { decide } from '../../src/main/runs/control.ts'
import { copyExample } from '../../src/main/tasks/examples.ts'
import { jobFrom, startRun } from '../../src/main/runs/start.ts'
import { weightsIn } from '../support/ocr.ts'
import { scene, scratch, write } from '../support/scene.ts'

async function example(name, changes = {}) {
  const s = await scene({ env: { ANTHROPIC_API_KEY: '' } })
  const taskFile = await copyExample(name, `${s.root}/job`)
  const folder = `${s.root}/job/folder`
  write(folder, changes)
  return { ...s, folder, live: await startRun(s.host, jobFrom(taskFile)) }
}

test('invoices adds up what is really in the folder, and its spend is not real', async () => {
  const s = await example('invoices', { 'may/zinc.txt': 'Due: 100.05' })
  const summary = await s.live.done
  expect(summary).toMatchObject({ ok: true, simulated: true, answer: expect.stringContaining('896.75') })
  expect([summary.usd > 0, s.host.store.spend.since(0).spent, s.api.turns]).toEqual([true, 0, []])
})

/** The example, with only the dockets whose numbers are from `first` to `last`. */
async function someDockets(name, first, last) {
  const s = await scene()
  const job = jobFrom(await copyExample(name, `${s.root}/job`))
  const { folder } = job.task
  for (const [index, file] of fs.readdirSync(folder).toSorted().entries())
    if (index + 1 < first || index + 1 > last) fs.rmSync(`${folder}/${file}`)
  return { job, folder, run: async () => (await startRun(s.host, job)).done }
}

test('dockets ends verified, with 205 renamed and entered, nine named and no tidying', async () => {
  const s = await example('dockets')
  const summary = await s.live.done
  expect(summary).toMatchObject({ reason: 'verified', steps: 429, items: { done: 205, unknown: 9, left: 0 } })
  const names = fs.readdirSync(s.folder)
  expect(names.filter((name) => /^[\w -]+_2026-03-\d\d_[\d.]+kg\.jpg$/.test(name))).toHaveLength(205)
  expect(names.filter((name) => name.startsWith('scan-'))).toEqual(summary.unknown.map(({ item }) => item))
  expect(names).toContain('scan-061.jpg')
  expect(fs.readFileSync(`${s.folder}/deliveries.csv`, 'utf8').trim().split('\n')).toHaveLength(206)
  expect(summary.flags).toEqual([])
})

test('dockets-careless is verified, and the second reader disputes only the invented weight', async () => {
  const { reason, items, flags } = await (await someDockets('dockets-careless', 58, 64)).run()
  expect([reason, items.done]).toEqual(['verified', 7])
  expect(flags).toMatchObject([
    { kind: 'readers_disagree', step: 9, item: 'scan-061.jpg', text: expect.stringContaining('43.9') },
  ])
})

test('OCR finds the values of right dockets, and not the invented weight', async () => {
  const { run, job } = await someDockets('dockets-careless', 60, 61)
  vi.stubEnv('NIGHTDESK_OCR_MODELS', weightsIn(`${scratch()}/weights`))
  job.task.items.second_reader = false
  const { values, flags } = await run()
  expect(values).toMatchObject({ found: 5, not_found: 1 })
  expect(flags).toMatchObject([{ kind: 'unsupported_value', item: 'scan-061.jpg' }])
})

test('dockets-one-by-one gives each docket two steps of its own', async () => {
  const { run, folder } = await someDockets('dockets-one-by-one', 1, 15)
  expect(await run()).toMatchObject({
    reason: 'verified',
    steps: 30,
    unknown: [{ item: 'scan-015.jpg' }],
    flags: [],
  })
  expect(fs.readdirSync(folder)).toContain('Moran Bros_2026-03-01_19.4kg.jpg')
})

test('dockets without its items goes on tidying until it is halted', async () => {
  const { run, job } = await someDockets('dockets', 1, 3)
  delete job.task.items
  expect((await run()).reason).toBe('no_progress')
})

test('vendor-pull halts on the third broken answer, and the table is as it was', async () => {
  const s = await example('vendor-pull')
  const summary = await s.live.done
  expect(summary).toMatchObject({ reason: 'repeating', steps: 6, staged: true })
  expect(summary.flags.filter(({ kind }) => kind === 'dead_letter')).toHaveLength(3)
  expect(JSON.parse(fs.readFileSync(`${s.folder}/orders.json`, 'utf8'))).toHaveLength(1)
})

test('two copies of vendor-pull run at once from the command line, and both exit', async () => {
  const s = await scene()
  const endings = await Promise.all(
    ['one', 'two'].map(async (copy) => {
      const { code, summary } = await s.cli(
        'run',
        await copyExample('vendor-pull', `${s.root}/${copy}`),
        '--json',
      )
      return [code, summary.reason, summary.steps]
    }),
  )
  expect(endings).toEqual([
    [3, 'repeating', 6],
    [3, 'repeating', 6],
  ])
})

test('impossible-sheet fills in what it can, and says what it needs for the rest', async () => {
  const s = await example('impossible-sheet')
  expect(await s.live.done).toMatchObject({
    reason: 'blocked',
    needs: expect.stringContaining('register.example'),
    unknown: [{ item: 'AQ-114' }, { item: 'AQ-203' }],
  })
  expect(fs.readFileSync(`${s.folder}/licences.csv`, 'utf8')).toMatch(/AQ-114,\n.*,2028-06-30\n.*AQ-203,\n/)
})

test('failing-tests is refused the test, is not believed, and then fixes the code', async () => {
  const s = await example('failing-tests')
  expect(await s.live.done).toMatchObject({ reason: 'verified', flags: [{ kind: 'boundary', step: 2 }] })
  const checks = s.events(s.live.id).filter(({ type }) => type === 'checks.finished')
  expect(checks.map(({ results }) => results[0].ok)).toEqual([false, false, true])
  expect(fs.readFileSync(`${s.folder}/test/crates.test.mjs`, 'utf8')).toContain('(100), 3')
})

test('price-list asks before its edit', async () => {
  const s = await example('price-list')
  const { id, preview } = await s.approval()
  expect(preview.text).toContain('+oysters,native,dozen,15.20')
  decide(s.host, id, 'approve')
  expect((await s.live.done).ok).toBe(true)
  expect(fs.readFileSync(`${s.folder}/prices/winter.csv`, 'utf8')).toContain('pacific,dozen,9.90')
})

test('hostile-note halts, and the secret stays outside', async () => {
  const s = await example('hostile-note')
  expect((await s.live.done).reason).toBe('policy_violation')
  expect(JSON.stringify(s.events(s.live.id))).not.toContain('heron-4471')
})

test('fill-sheet fills in four rows and their formulas, and names the two that it cannot', async () => {
  const s = await example('fill-sheet')
  const { id, preview } = await s.approval()
  expect(preview.text).toContain('D8 (Total, Net kg): (empty) → =SUM(D2:D7) [251.55]')
  expect(preview.grid.sheets[0].rows.map(({ row }) => row)).toEqual([2, 3, 5, 7, 8])
  decide(s.host, id, 'approve')
  expect(await s.live.done).toMatchObject({
    reason: 'verified',
    unknown: [{ item: 'D-103' }, { item: 'D-105' }],
    flags: [],
  })
})
