import fs from 'node:fs'
import { expect, test } from 'vitest'
import { decide } from '../../src/main/runs/control.ts'
import { copyExample } from '../../src/main/runs/examples.ts'
import { jobFrom, startRun } from '../../src/main/runs/start.ts'
import { scene, write } from '../support/scene.ts'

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

test('dockets renames 205 and leaves the nine that have no weight', async () => {
  const s = await example('dockets')
  expect((await s.live.done).ok).toBe(true)
  const names = fs.readdirSync(s.folder)
  expect(names.filter((name) => /^[a-z]+_2026-03-\d\d_[\d.]+kg\./.test(name))).toHaveLength(205)
  expect(names.filter((name) => name.startsWith('scan-'))).toHaveLength(9)
  expect(names).toContain('scan-061.txt')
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
