import { setTimeout as sleep } from 'node:timers/promises'
import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { call, say, scene, times } from '../support/scene.ts'
import { serve } from '../support/server.ts'
import { move, sh, together } from './steps.ts'

const SEED = Number(process.env.CRASH_SEED ?? 20_260_305)
const KILLS = 16
const SCANS = times(12, (n) => `scan-${n}.txt`)

const repliesIn = ({ messages }) => messages.filter(({ role }) => role === 'assistant').length
const renamed = (scan) => move(scan, scan.replace('scan', 'done'))

test('killed at random moments and resumed each time, a run loses nothing and does nothing twice', async () => {
  const vendor = await serve()
  let isKilling = true
  const s = await scene({
    files: Object.fromEntries(SCANS.map((scan) => [scan, scan])),
    task: {
      limits: { steps: 2000, usd: 1000 },
      permissions: { allow: ['run_command', 'http_request'] },
      network: [{ url: vendor.url, per_minute: 60_000 }],
      items: { files: 'scan-*', renamed_to: '^done-' },
    },
    // Each effect carries its step's number, so one that happens twice can only be the harness's doing.
    script({ body }) {
      const step = repliesIn(body) + 1
      const left = SCANS.filter((scan) => s.exists(scan))
      if (!isKilling) return left.length > 0 ? together(...left.map(renamed)) : say()
      return together(
        call('http_request', { url: vendor.url, method: 'POST', body: `${step}` }),
        ...left.slice(1, 2).map(renamed),
        sh(`echo ${step} >> effects`),
      )
    },
  })

  let run
  const hashes = () => (run ? s.events(run).map(({ hash }) => hash) : [])
  const moments = await fc.sample(fc.tuple(fc.integer({ min: 1, max: 12 }), fc.nat(12)), {
    seed: SEED,
    numRuns: KILLS,
    unbiased: true,
  })
  for (const [events, lateMs] of moments) {
    const earlier = hashes().length
    const { child, done } = run ? s.launch('resume', run, '--json') : s.launch('run', s.taskFile, '--json')
    const isDue = () => {
      run ??= s.host.reader.cards()[0]?.run
      return child.exitCode !== null || hashes().length >= earlier + events
    }
    await vi.waitUntil(isDue, { timeout: 60_000, interval: 5 })
    await sleep(lateMs)
    const seen = hashes()
    child.kill('SIGKILL')
    const { code, stderr } = await done
    expect(code, stderr).toBeNull()
    expect(s.host.reader.state(run).ending.reason).toBe('interrupted')
    expect(hashes().slice(0, seen.length)).toEqual(seen)
  }

  isKilling = false
  const { summary } = await s.cli('resume', run, '--json')
  expect(summary).toMatchObject({ reason: 'verified', items: { done: SCANS.length } })
  expect((await s.cli('verify', run, '--head', summary.head)).code).toBe(0)
  expect(s.api.rejected).toEqual([])
  expect(summary.usd).toBeGreaterThanOrEqual(s.api.usd - 1e-8)

  const events = s.events(run)
  const ofType = (wanted) => events.filter(({ type }) => type === wanted)
  const toolOf = (event) =>
    ofType('reply.received')[event.step - 1].content.filter(({ type }) => type === 'call')[event.call].name
  const effects = {
    run_command: s.read('effects').trim().split('\n').map(Number),
    http_request: vendor.hits.map(({ body }) => Number(body)),
  }
  for (const [tool, happened] of Object.entries(effects)) {
    const stepsOf = (some) => some.filter((event) => toolOf(event) === tool).map(({ step }) => step)
    const succeeded = stepsOf(ofType('call.finished').filter(({ outcome }) => outcome === 'ok'))
    expect(happened).toEqual([...new Set(happened)])
    expect(happened).toEqual(expect.arrayContaining(succeeded))
    expect(stepsOf(ofType('call.started'))).toEqual(expect.arrayContaining(happened))
  }
  const unknown = ofType('call.finished').filter(({ outcome }) => outcome === 'unknown')
  expect(unknown.length).toBeGreaterThan(0)
  expect(summary.flags.filter(({ kind }) => kind === 'outcome_unknown')).toHaveLength(unknown.length)

  expect((await s.cli('undo', run)).code).toBe(0)
  expect([SCANS.map((scan) => s.read(scan)), s.exists('effects')]).toEqual([SCANS, false])
}, 240_000)
