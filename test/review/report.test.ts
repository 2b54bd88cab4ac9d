import * as fc from 'fast-check'
import { createElement } from 'react'
import { renderToStaticMarkup } from 'react-dom/server'
import { expect, onTestFinished, test } from 'vitest'
import { literal, reportMarkdown } from '../../src/main/cli/report-markdown.ts'
import { startOfPeriod, morningReport } from '../../src/main/review/report.ts'
import { decide } from '../../src/main/runs/control.ts'
import { resumeRun } from '../../src/main/runs/resume.ts'
import { joinKeepers } from '../../src/main/store/keepers.ts'
import { flagKey } from '../../src/shared/log/flags.ts'
import { DAY, HOUR } from '../../src/shared/text/units.ts'
import { call, fresh, say, scene, times } from '../support/scene.ts'
import Markdown from 'react-markdown'

const html = (text) => renderToStaticMarkup(createElement(Markdown, {}, text))
const kinds = async (s, period = '24h') =>
  (await morningReport(s.host, period)).decisions.map(({ kind }) => kind)

function letPass(s, ms) {
  const now = s.clock.now.bind(s.clock)
  s.clock.now = () => now() + ms
}

test('it gives the ending, flags, unknowns, changes and cost, and only quotes the model', async () => {
  const s = await scene({
    files: { '2.txt': 'Moran net' },
    script: [
      call('move_file', { from: '2.txt', to: 'moran_43.8kg.txt' }),
      call('report_unknown', { item: '<b>9</b>.txt', why: 'wet\n# paper' }),
      call('report_blocked', { why: 'All is ![well](x)', needs: 'a password' }),
    ],
  })
  const { run, usd, flags } = await s.run()
  const report = await morningReport(s.host, '24h')
  expect(report).toMatchObject({ usd, decisions: [{ kind: 'halt' }], runs: [{ run, standing: 'Blocked' }] })
  const markdown = reportMarkdown(report)
  expect(markdown).toContain('renamed 2.txt → moran_43.8kg.txt')
  expect(markdown).toMatch(/Value with no source\*\*, step 1: 43\.8/)
  const page = html(markdown)
  for (const words of ['wet # paper', 'All is ![well](x)', 'a password']) {
    expect(page).toContain(words)
    expect(page.replace(/<blockquote>.*?<\/blockquote>/gs, '')).not.toContain(words)
  }
  expect(page).toContain('&lt;b&gt;9&lt;/b&gt;.txt')

  s.host.store.runs.markFlag(run, flagKey(flags[0]), true)
  expect((await morningReport(s.host, '24h')).runs[0]).toMatchObject({ flags: { total: 0 }, seen_flags: 1 })
})

test('an old halt still needs a decision, and an old run counts once it works in the period', async () => {
  const s = await scene({ task: { limits: { steps: 2 } }, script: times(3, (n) => fresh({ n })) })
  const first = await s.run()
  letPass(s, 2 * DAY)
  expect(await morningReport(s.host, '24h')).toMatchObject({
    runs: [],
    usd: 0,
    decisions: [{ kind: 'halt' }],
  })
  const { usd } = await (await resumeRun(s.host, first.run, { limits: { steps: 10 } })).done
  const report = await morningReport(s.host, '24h')
  expect(report.decisions).toEqual([])
  expect(report.runs[0].usd_in_period).toBeCloseTo(usd - first.usd, 7)
  expect(report.usd).toBeCloseTo(usd - first.usd, 7)
})

test('approvals and staged changes wait until they are dealt with', async () => {
  const s = await scene({
    task: { staged: true, permissions: { ask: ['write_file'] } },
    script: [fresh({ n: 1 }), say()],
  })
  const live = await s.start()
  const { id } = await s.approval()
  expect(await kinds(s)).toEqual(['approval'])
  decide(s.host, id, 'approve')
  await live.done
  expect(await kinds(s)).toEqual(['staged'])
  s.host.store.runs.setDismissed(live.id, true)
  expect(await kinds(s)).toEqual([])
})

test('a schedule that nothing keeps, missed starts and undelivered pages need a decision', async () => {
  const s = await scene({ task: { schedule: '0 2 * * *' } })
  const { run } = await s.run()
  expect(await kinds(s)).toEqual(['schedule'])
  onTestFinished(joinKeepers(s.home))
  expect(await kinds(s)).toEqual([])
  letPass(s, 2 * DAY)
  const page = JSON.stringify({ event: 'halted', text: 'It halted.' })
  const sql = `INSERT INTO pages (run, at, body, unsent, tries, error) VALUES (?, 0, ?, 1, 3, 'It answered 500.')`
  s.host.store.db.run(sql, run, page)
  expect(await kinds(s)).toEqual(['page', 'schedule'])
})

test('the period is a duration or a date', async () => {
  const now = new Date(2026, 2, 6, 8).getTime()
  expect(startOfPeriod('12 hours', now)).toBe(now - 12 * HOUR)
  expect(startOfPeriod('2026-03-05', now)).toBe(new Date(2026, 2, 5).getTime())
  expect(startOfPeriod('2026-03-05 22:30', now)).toBe(new Date(2026, 2, 5, 22, 30).getTime())
  expect(startOfPeriod('2026-03-04T22:30:00+01:00', now)).toBe(Date.UTC(2026, 2, 4, 21, 30))
  for (const text of ['', '12', '04/03/2026', '2026-02-30', '2026-13-01', '2026-03-05 25:00'])
    expect(() => startOfPeriod(text, now), text).toThrow('not a time or a date')
  expect(() => startOfPeriod('2026-03-07', now)).toThrow('in the future')

  const s = await scene()
  expect((await s.cli('report', '--since', 'soon')).code).toBe(2)
  expect((await s.cli('report', '--json')).lines).toMatchObject([{ runs: [], decisions: [], usd: 0 }])
})

test('any text stays text in Markdown', async () => {
  const marks = fc.constantFrom(...'\\`*_[]()<>&|~#!-+=.1a \n'.split(''), '&amp;', 'http://', 'a@b')
  await fc.assert(
    fc.property(fc.array(marks, { maxLength: 12 }), (parts) => {
      const text = parts.join('').replace(/\s+/g, ' ').trim()
      fc.pre(text !== '')
      expect(html(literal(text)).replace(/<\/?code>/g, '')).toBe(
        renderToStaticMarkup(createElement('p', {}, text)),
      )
    }),
    { seed: 7, numRuns: 500 },
  )
})
