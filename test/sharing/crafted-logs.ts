// Saved logs with sound chains, each made to hold up the console in its own way.
import { hashOf, lineOf } from '../../src/main/store/chain.ts'
import { EVENT_FORMAT } from '../../src/shared/log/events.ts'

type Body = { type: string } & Record<string, unknown>

const times = <Value>(count: number, make: (index: number) => Value): Value[] =>
  Array.from({ length: count }, (_, index) => make(index))

const cost = { tokens: 1, usd: 0 }
const usage = { input: 1, cacheWrite: 0, cacheRead: 0, output: 1 }
const file = { kind: 'file', hash: 'h', size: 1, mode: 0o644, mtimeMs: 0 }

const started = (task: object = {}, more: object = {}): Body[] => [
  {
    type: 'run.started',
    run: 'abcdef',
    taskFile: '/task.yaml',
    task: { name: 'Crafted', folder: '/folder', prompt: 'Work.', ...task },
    tariff: { input: 1, output: 1, cacheWrite: 1, cacheRead: 1, usMultiplier: 1 },
    system: '',
    promptVersion: 1,
    tools: [],
    traits: {},
    snapshot: { manifest: '', files: 0, bytes: 0, leftOut: [] },
    ...more,
  },
  { type: 'loop.started', opening: 'Work.' },
]
const reply = (step: number, content: object[]): Body => ({
  type: 'reply.received',
  step,
  content,
  stop: 'calls',
  usage,
  cost,
})
const says = (text: string) => ({ type: 'text', text })
const calls = (name: string, input: unknown = {}) => ({ type: 'call', id: 'id', name, input })
const result = (step: number, call: number, more: object = {}): Body => ({
  type: 'call.finished',
  step,
  call,
  outcome: 'ok',
  text: 'Result',
  ...more,
})
const asks = (call: number, preview: object, more: object = {}): Body => ({
  type: 'approval.requested',
  step: 1,
  call,
  id: 'id',
  preview: { title: 'Title', text: '', format: 'text', binding: '', ...preview },
  ...more,
})
const decides = (call: number, decision: object): Body => ({
  type: 'approval.decided',
  step: 1,
  call,
  id: 'id',
  decision: { approved: true, by: 'person', ...decision },
})

export function logOf(bodies: Body[], detail = 'It ended.'): string {
  let hash = ''
  const lines = [...bodies, { type: 'run.ended', reason: 'stopped', detail }].map((event, index) => {
    const body = JSON.stringify({ v: EVENT_FORMAT, seq: index + 1, at: index, workedMs: index, ...event })
    hash = hashOf(hash, body)
    return lineOf({ body, hash })
  })
  return lines.join('\n')
}

/** Every text that a screen draws is `length` long. */
export function longTexts(length: number): string {
  const long = 'a `b` '.repeat(length / 6)
  const round = {
    type: 'checks.finished',
    claimed: true,
    results: [{ title: long, ok: false, detail: long }],
  }
  const task = { name: long, folder: long, prompt: long, model: long, items: { files: '*' } }
  const mcpServers = { [long]: { command: 'x', sandbox: false } }
  const traits = { tool: { verb: long, done: long, subject: ['{path}'], gives: 'file' } }
  return logOf(
    [
      ...started({ ...task, mcpServers }, { system: long, items: [long], traits }),
      { type: 'setup.started', command: long },
      { type: 'setup.ran', command: long, ok: true, output: long },
      { type: 'attempt.failed', error: long, cost },
      { type: 'note.added', text: long },
      { type: 'nudge.added', text: `${long}\n${long}` },
      { type: 'request.refused', why: long },
      reply(1, [
        { type: 'thinking', text: long },
        says(long),
        calls('tool', { path: long, [long]: 1 }),
        ...times(2, () => calls(long)),
      ]),
      asks(1, {
        title: long,
        text: `@@\n${'+a\n-b\n'.repeat(length / 6)}`,
        format: 'diff',
        irreversible: long,
      }),
      decides(1, { grant: long, why: long }),
      result(1, 0, { text: long, unsupported: [long], report: { kind: 'unknown', item: long, why: long } }),
      result(1, 1, { outcome: 'error', deadLetter: { problem: long, body: long }, overwrote: long }),
      result(1, 2, { report: { kind: 'blocked', why: long, needs: long } }),
      { type: 'files.changed', by: 'run', inStep: 1, changes: [{ path: long, before: null, after: file }] },
      {
        type: 'values.checked',
        item: long,
        ofStep: 1,
        values: [{ text: long, state: 'not_checked', why: long }],
      },
      { type: 'doubts.found', doubts: [{ kind: 'doubtful_item', step: 1, text: long, item: long }] },
      round,
    ],
    long,
  )
}

/** Every list that a screen draws has `length` entries. */
export function longLists(length: number): string {
  const each = <Value>(make: (name: string, index: number) => Value) => times(length, (n) => make(`n${n}`, n))
  const keyed = (value: unknown) => Object.fromEntries(each((name) => [name, value]))
  const round = (results: object[]): Body => ({ type: 'checks.finished', claimed: true, results })
  const sheets = each((name) => ({ name, what: 'added', columns: [], rows: [] }))
  const task = {
    items: { files: '*' },
    mcpServers: keyed({ command: 'x', sandbox: false }),
    done_when: times(1000, () => ({ command: 'x' })),
  }
  return logOf([
    ...started(task, { items: each((name) => name) }),
    ...each(() => round([])),
    reply(1, [calls('first', keyed(1)), ...each((name) => calls(name))]),
    asks(1, { text: `@@\n${'+\n-\n'.repeat(length)}`, format: 'diff' }),
    asks(2, { grid: { sheets, more: { entered: 0, recalculated: 0 } } }),
    ...each((grant) => decides(3, { grant })),
    result(1, 0, { unsupported: each((name) => name) }),
    ...each((_, index) => result(1, index + 1)),
    {
      type: 'files.changed',
      by: 'run',
      inStep: 1,
      changes: each((path) => ({ path, before: null, after: file })),
    },
    { type: 'values.checked', item: 'n0', ofStep: 1, values: each((text) => ({ text, state: 'found' })) },
    { type: 'doubts.found', doubts: each((text) => ({ kind: 'doubtful_item', step: 1, text, item: 'n0' })) },
    round(each((title) => ({ title, ok: false, detail: title }))),
    reply(2, [says('Done.')]),
  ])
}

const nested = (depth: number, inside: unknown): unknown =>
  depth === 0 ? inside : [nested(depth - 1, inside)]
const saying = (steps: number, text: string): string =>
  logOf([...started(), ...times(steps, (index) => reply(index + 1, [says(text)]))])
const emphasis = (depth: number): string => '*a **a '.repeat(depth) + ' a** a*'.repeat(depth)

interface Crafted {
  make: () => string
  /** What the console says where it refuses the log, or stops its replay early. */
  limit?: RegExp
}

export const CRAFTED: Record<string, Crafted> = {
  'long texts': { make: () => longTexts(400_000) },
  'long lists': { make: () => longLists(5000) },
  'deep emphasis': { make: () => saying(60, emphasis(1400)) },
  'emphasis that is just drawn': { make: () => saying(60, emphasis(65)) },
  'many steps': { make: () => saying(90_000, 'a') },
  'many outages': {
    make: () =>
      logOf([
        ...started(),
        ...times(100_000, (n) => ({
          type: 'attempt.failed',
          error: '',
          cost,
          outage: { since: n + 1, tries: 1, givesUpAt: 1 },
        })),
      ]),
  },
  'many steps that fail alike': {
    make: () =>
      logOf([
        ...started(),
        ...times(40_000, (n) => [
          reply(n + 1, [calls('a')]),
          result(n + 1, 0, { outcome: 'error', print: 'same' }),
        ]).flat(),
      ]),
  },
  'many like files renamed': {
    make() {
      const items = times(40_000, (n) => `a${n}`)
      const changes = items.flatMap((path) => [
        { path, before: file, after: null },
        { path: `b${path}`, before: null, after: file },
      ])
      const renaming = { type: 'files.changed', by: 'run', inStep: 1, changes }
      return logOf([...started(), reply(1, [calls('a')]), renaming])
    },
  },
  'many values, deep down': {
    make: () =>
      logOf([
        ...started(),
        reply(1, [
          calls(
            'a',
            nested(
              190,
              times(900_000, () => 0),
            ),
          ),
        ]),
      ]),
  },
  'too many values in one event': {
    make: () =>
      logOf([
        ...started(),
        reply(1, [
          calls(
            'a',
            times(2_000_000, () => ({})),
          ),
        ]),
      ]),
    limit: /more than 1,000,000 JSON values/,
  },
  'too long an event': {
    make: () => saying(1, 'a'.repeat(40_000_000)),
    limit: /more than 30,000,000 characters/,
  },
  'too large a summary': {
    make() {
      const [item, state] = ['a'.repeat(8_000_000), 'not_found']
      const missing = times(9, (step) => ({ text: '1', state, step }))
      const checked = { type: 'values.checked', item, ofStep: 1, values: missing }
      return logOf([...started({ items: { files: '*' } }, { items: [item] }), checked])
    },
    limit: /The summary has more than/,
  },
  'many short lines': { make: () => logOf(started()) + '\na'.repeat(5_000_000), limit: /is not JSON/ },
  'a pattern that never ends': {
    make: () =>
      logOf(started({ items: { files: '*', renamed_to: '^(a+)+$' } }, { items: [`${'a'.repeat(60)}!`] })),
    limit: /takes more than 30s/,
  },
  'many notes to many conversations': {
    make: () =>
      logOf([
        ...started(),
        ...times(20_000, (n) => ({ type: 'loop.started', loop: `l${n}`, opening: '' })),
        ...times(20_000, () => ({ type: 'note.added', text: 'a' })),
      ]),
    limit: /takes more than|of memory/,
  },
}
