// A run as one HTML file that needs nothing else. `html` escapes everything that is put into it.
import { openFlags } from '../../../shared/log/corrections.ts'
import { createHash } from 'node:crypto'
import { html, raw } from 'hono/html'
import { countChanges, reviewChanges } from '../../../shared/log/ignored.ts'
import { FLAG_TITLES } from '../../../shared/log/flags.ts'
import { formatCount, plural, showInvisible } from '../../../shared/text/format.ts'
import type { RunState } from '../../../shared/log/state.ts'
import { tallyInWords, valuesInWords } from '../../../shared/views/item-values.ts'
import { type Summary, summaryOf } from '../../../shared/views/summary.ts'
import { usageInWords } from '../../../shared/views/usage.ts'
import type { Store } from '../../store/store.ts'
import { itemRowsOf } from './item-rows.ts'
import { PAGE_STYLE } from './html-style.ts'
import { type Markup, transcriptMarkup } from './html-transcript.ts'
import { guestTitle } from '../../../shared/task/agent.ts'

const POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${createHash('sha256').update(PAGE_STYLE).digest('base64')}'`,
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
].join('; ')

type Cell = Markup | string
interface Section {
  title: string
  columns: string[]
  rows: Cell[][]
  /** Where it is not the number of rows. */
  count?: number
}

const stepLink = (step: number | undefined): Cell => (step ? html`<a href="#step-${step}">${step}</a>` : '')
const utc = (iso: string): string => `${iso.slice(0, 16).replace('T', ' ')} UTC`

function factsOf(summary: Summary): [string, Cell | null][] {
  return [
    ['Done', summary.done],
    ['Left', summary.left],
    ['Files', summary.folder_detail],
    ...tallyInWords(summary),
    ['The model said', summary.answer && html`<q class="said">${summary.answer}</q>`],
    ['Used', `${usageInWords(summary)} · ${plural(summary.tokens, 'token')}`],
    ['Started', utc(summary.started_at)],
    ['Ended', summary.ended_at && utc(summary.ended_at)],
    ['Folder', summary.folder],
    ['Forked from', summary.forked_from],
    ['Agent', guestTitle(summary.agent) ?? null],
    ['Model', summary.simulated ? summary.model : `${summary.model} on ${summary.provider}`],
    ['Run', html`<code>${summary.run}</code>`],
    ['Head hash', html`<code>${summary.head}</code>`],
  ]
}

/** Changes are named and not shown: snapshots are not redacted, and this file is for sending. */
function sectionsOf(state: RunState, summary: Summary): Section[] {
  const { changes } = reviewChanges(state.changes)
  const sections: Section[] = [
    {
      title: 'Flags',
      columns: ['Step', 'Flag', 'What happened'],
      rows: openFlags(state).map(({ step, kind, text }) => [
        stepLink(step),
        html`<b>${FLAG_TITLES[kind]}</b>`,
        text,
      ]),
    },
    {
      title: 'Unknown',
      columns: ['Item', 'Why'],
      rows: summary.unknown.map(({ item, why }) => [item, why]),
    },
    {
      title: 'Items',
      columns: ['Item', 'Status', 'Result', 'Values', 'Step'],
      rows: itemRowsOf(state).map(({ item, status, applied, path, output, why, step, flags, counts }) => [
        item,
        html`${status}${applied === 'no' ? ', not applied' : ''}${flags.length > 0 ? html`, <b>flagged</b>` : ''}`,
        why || output || (path === item ? '' : path),
        valuesInWords(counts),
        stepLink(step),
      ]),
    },
    {
      title: 'Changes',
      columns: ['Change', 'Path', 'Was'],
      count: countChanges(changes.filter(({ fold }) => !fold)),
      rows: changes
        .toSorted((a, b) => Number(Boolean(a.fold)) - Number(Boolean(b.fold)))
        .map(({ what, path, from = '', fold }) => [fold ? `${what} (ignored)` : what, path, from]),
    },
  ]
  return sections.filter(({ rows }) => rows.length > 0)
}

const cellMarkup = (cell: Cell): Markup =>
  html`<td>${typeof cell === 'string' ? showInvisible(cell) : cell}</td>`

function sectionMarkup({ title, columns, rows, count = rows.length }: Section): Markup {
  return html`<h2 id="${title}">${title} <span class="dim">${formatCount(count)}</span></h2>
    <table>
      <thead>
        <tr>
          ${columns.map((column) => html`<th>${column}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.map(
          (cells) =>
            html`<tr>
              ${cells.map(cellMarkup)}
            </tr>`,
        )}
      </tbody>
    </table>`
}

export async function runAsHtml(store: Store, state: RunState): Promise<string> {
  const summary = summaryOf(state)
  const sections = sectionsOf(state, summary)
  // A live run may have gone on, and the page must match its head hash.
  const events = [...store.log.events(summary.run)].slice(0, state.seq)
  const links = [...sections.map(({ title }) => title), 'Transcript']
  const page = await html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${POLICY}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${summary.name} · Nightdesk</title>
        ${raw(`<style>${PAGE_STYLE}</style>`)}
      </head>
      <body>
        <main>
          <h1>${summary.name}</h1>
          <p><b>${summary.standing}.</b> ${summary.detail}</p>
          <dl>
            ${factsOf(summary).map(([label, fact]) =>
              fact
                ? html`<dt>${label}</dt>
                    <dd>${fact}</dd>`
                : '',
            )}
          </dl>
          <nav>${links.map((title) => html`<a href="#${title}">${title}</a>`)}</nav>
          ${sections.map(sectionMarkup)}
          <h2 id="Transcript">Transcript</h2>
          ${transcriptMarkup(store, events, state)}
        </main>
      </body>
    </html>`
  return page.toString()
}
