// Everything that shows a run, read as its users read it.
import { expect } from 'vitest'
import { literal, reportMarkdown } from '../../src/main/cli/report-markdown.ts'
import { runLine, summaryText } from '../../src/main/cli/wording.ts'
import { endingPage } from '../../src/main/paging/wording.ts'
import { extendRecord } from '../../src/renderer/run/record.ts'
import { summaryOf } from '../../src/shared/views/summary.ts'
import { EXCUSE } from './night.ts'

const withoutMarkup = (html) =>
  html
    .replace(/<[^>]*>/g, '')
    .replace(/&#(\d+);/g, (_, code) => String.fromCodePoint(Number(code)))
    .replace(/&(quot|lt|gt|amp);/g, (_, name) => ({ quot: '"', lt: '<', gt: '>', amp: '&' })[name])
    .replace(/\s+/g, ' ')

function csvRows(text) {
  const cells = [...text.slice(1).matchAll(/(?:"((?:[^"]|"")*)"|([^,\r]*))(,|\r\n)/g)]
  const rows = [[]]
  for (const [, quoted, plain, end] of cells) {
    rows.at(-1).push(quoted ?? plain)
    if (end !== ',') rows.push([])
  }
  const [head, ...body] = rows.slice(0, -1)
  return body.map((row) => Object.fromEntries(head.map((column, i) => [column, row[i]])))
}

/** Gives a function that holds each surface to the summary, and returns what they say. */
export function surfacesOf(s, run) {
  // The Run screen stays open, and is sent only the events that it lacks.
  let screen
  return async () => {
    const summary = await s.call('summary', { run })
    const { standing, detail, done, left, folder_detail: where, files, items } = summary

    expect(await s.call('runs'), '`runs`').toEqual([summary])
    expect((await s.call('desk')).runs, 'the Desk').toMatchObject([summary])
    screen = extendRecord(screen, (await s.call('events', { run, after: screen?.state.seq ?? 0 })).events)
    expect(summaryOf(screen.state), 'the Run screen').toEqual(summary)

    const { changes: listed } = await s.call('diff', { run, namesOnly: true })
    const changes = listed.filter(({ before, after }) => (after ?? before).kind === 'file')
    expect(changes, '`diff`').toHaveLength(files.changed)

    const report = await s.call('report', { since: '24h' })
    // The report keeps the model's own words apart.
    const ending = detail.split(EXCUSE).at(-1).trim()
    expect(report.runs, 'the Report').toMatchObject([
      {
        standing,
        ending: expect.stringContaining(ending),
        left,
        done,
        folder_detail: where,
        files,
        changes: { total: files.changed },
      },
    ])
    const exported = async (format) => (await s.call('exportRun', { run, format })).text
    const says = (surface, text, sentences) => {
      for (const sentence of sentences) expect(text, surface).toContain(sentence)
    }
    const ifChanged = files.changed > 0 ? [where] : []
    says('`runs` in words', runLine(summary), [standing])
    says('`show`', summaryText(summary), [standing, detail, done, left, ...ifChanged])
    says('Markdown', reportMarkdown(report), [standing, ending, done, left, ...ifChanged].map(literal))
    says('HTML', withoutMarkup(await exported('html')), [`${standing}. ${detail}`, done, left, where])
    const page = endingPage(s.host.reader.state(run))
    // A page cuts long lines, and spoils what a chat would take for markup.
    const gist = (text) => text.replace(/[^a-z\d]/gi, '')
    const lines = [standing.toLowerCase(), detail, done, left].map((line) => gist(line.slice(0, 200)))
    if (summary.halted) says('the page', gist(page.text), lines)
    if (page) expect(page.summary, 'the page').toEqual(summary)

    const rows = csvRows(await exported('csv'))
    for (const status of ['done', 'unknown', 'left'])
      expect(
        rows.filter((row) => row.status === status),
        `CSV: ${status}`,
      ).toHaveLength(items[status])
    expect(done).toContain(`${items.done} of ${items.total} items done`)
    return { summary, changes, rows }
  }
}
