import { createHash, randomUUID } from 'node:crypto'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { call, fresh, scene, times } from '../support/scene.ts'
import { serve } from '../support/server.ts'
import { SHELL, move, put, read, sh, together } from './steps.ts'

/** The rule, written plainly: the steps that halt a run of these letters, if any do. */
function haltingSteps(letters) {
  let since = 0
  for (const [at, letter] of letters.entries()) {
    if (letters.indexOf(letter) === at) since = at
    const same = times(at + 1, (step) => step).filter((step) => step > since && letters[step - 1] === letter)
    if (same.length === 3) return same
  }
  return undefined
}

test('a run halts exactly where the plain rule says, and cites those steps', async () => {
  const files = { a: '1', b: '2', c: '3', d: '4' }
  const letters = fc.array(fc.constantFrom(...Object.keys(files)), { minLength: 3, maxLength: 12 })
  const agrees = fc.asyncProperty(letters, async (steps) => {
    const s = await scene({ files, script: steps.map((name, i) => ({ text: `Try ${i}.`, ...read(name) })) })
    const { run, reason, steps: taken } = await s.run()
    const cited = haltingSteps(steps)
    expect([reason, taken]).toEqual(cited ? ['repeating', cited[2]] : ['answered', steps.length + 1])
    if (cited) expect(s.events(run).at(-1).steps).toEqual(cited)
  })
  await fc.assert(agrees, { seed: 5, numRuns: 25 })
})

async function polled(bodyOf, task = (_url) => ({})) {
  const vendor = await serve(({ n }) => ({ body: bodyOf(n) }))
  const s = await scene({
    task: { network: [{ url: vendor.url }], ...task(vendor.url) },
    script: times(5, () => call('http_request', { url: `${vendor.url}/status` })),
  })
  return (await s.run()).reason
}

const at = (n) => new Date(Date.UTC(2026, 2, 5, 23, 58, 30) + n * 61_007)
const digest = (n, form) => createHash('sha256').update(String(n)).digest(form)

test.each(
  Object.entries({
    'an ISO time': (n) => `failed at ${at(n).toISOString()}`,
    'a time with an offset': (n) => `${at(n).toISOString().slice(0, 19).replace('T', ' ')}+01:00 failed`,
    'an HTTP date': (n) => `failed on ${at(n).toUTCString()}`,
    'the output of date': (n) => `Thu Mar  5 23:0${n}:1${n} UTC 2026 failed`,
    'a log prefix': (n) => `[23:0${n}:15,${n}07] failed`,
    'an access log time': (n) => `[05/Mar/2026:23:0${n}:15 +0000] failed`,
    'epoch seconds': (n) => `{"error":"busy","timestamp":${Math.floor(at(n).getTime() / 1000)}}`,
    'epoch milliseconds': (n) => `{"error":"busy","ts":${at(n).getTime()}}`,
    "pytest's duration": (n) => `1 failed in 0.${n}3s`,
    "node's duration": (n) => `✖ adds (${n}.53ms)\nℹ duration_ms ${n}1.204`,
    "jest's duration": (n) => `Time:        ${n}.21 s`,
    "the shell's time": (n) => `real\t0m${n}.004s`,
    'a duration field': (n) => `{"error":"busy","took":${n * 7},"elapsed_ms":${n}}`,
    'a UUID': () => `failed (request ${randomUUID()})`,
    'a prefixed request id': (n) =>
      `{"error":"busy","request_id":"req_${digest(n, 'base64url').slice(0, 24)}"}`,
    'a camel-case request id': (n) => `{"error":"busy","requestId":"${digest(n, 'hex').slice(0, 8)}"}`,
    'an XML request id': (n) => `<Error><RequestId>${digest(n, 'hex').slice(0, 16)}</RequestId></Error>`,
    'a trace id': (n) => `busy trace_id=${digest(n, 'hex').slice(0, 32)}`,
    'a ray id': (n) => `Blocked. Ray ID: ${digest(n, 'hex').slice(0, 16)}`,
    'a temporary file': (n) => `cannot read /tmp/tmp.${digest(n, 'hex').slice(0, 10)}/x`,
    "pytest's folder": (n) => `FileNotFoundError: '/tmp/pytest-of-me/pytest-${n}/test_a0/in.csv'`,
    'a temporary folder on macOS': (n) => `in /var/folders/k2/${digest(n, 'hex').slice(0, 9)}/T/a`,
    'an address in memory': (n) => `<Cart object at 0x7f${digest(n, 'hex').slice(0, 10)}> != None`,
    "a Java object's hash": (n) => `expected shop.Cart@${digest(n, 'hex').slice(0, 8)}`,
    'a port that the system chose': (n) => `ECONNREFUSED 127.0.0.1:${40_100 + n}`,
    'a process id': (n) => `(node:${n}07) Warning`,
    'the order of keys': (n) => (n % 2 ? '{"a":1,"b":2}' : '{"b":2,"a":1}'),
  }),
)('%s does not hide a loop', async (_name, bodyOf) => {
  expect(await polled(bodyOf)).toBe('repeating')
})

test.each(
  Object.entries({
    'a falling count': (n) => `${9 - n} failed in 0.${n}3s`,
    'a percentage': (n) => `{"progress":"${n * 10}%"}`,
    'a weight': (n) => `${n}.5 kg`,
    'a date': (n) => `imported up to 2026-03-0${n}`,
    'a record number': (n) => `{"id":${1040 + n}}`,
    'a key that only ends like a request id': (n) => `{"array_id":${n}}`,
    'a line and column': (n) => `error at app.ts:1${n}:20`,
    'a file in a folder called tmp': (n) => `moved queue/tmp/${n}.txt`,
    'a commit': (n) => `HEAD is ${digest(n, 'hex').slice(0, 40)}`,
  }),
)('%s that changes is news', async (_name, bodyOf) => {
  expect(await polled(bodyOf)).toBe('answered')
})

test('declared polling may repeat', async () => {
  const declared = (url) => ({ polling: [`http_request(GET ${url}/status)`] })
  expect(await polled(() => 'pending', declared)).toBe('answered')
})

const WAIT = call('wait', { seconds: 30 })

test.each([
  ['waiting', times(5, () => WAIT), 'answered', 6],
  ['waiting between tries', times(5, () => [read('a'), WAIT]).flat(), 'repeating', 5],
  ['waiting beside each try', times(5, () => together(read('a'), WAIT)), 'repeating', 3],
  ['editing and testing', times(4, (n) => [put('a', `${n}`), sh('exit 1')]).flat(), 'answered', 9],
  ['writes that differ only in a time', times(4, (n) => put('a', at(n).toISOString())), 'answered', 5],
  ['one command that keeps adding to a table', times(4, () => sh('echo row >> a')), 'repeating', 3],
  ['seven failures, twice', times(15, (n) => read(n === 8 ? 'a' : `no-${n}`)), 'answered', 16],
  ['failures beside successes', times(9, (n) => together(read(`no-${n}`), fresh({ n }))), 'answered', 10],
  ['three renames', [move('a', 'b'), move('b', 'c'), move('c', 'd')], 'answered', 4],
  [
    'four renames by any means',
    [move('a', 'b'), sh('mv b c'), move('c', 'd'), sh('mv d e')],
    'no_progress',
    4,
  ],
])('%s', async (_name, script, reason, steps) => {
  const s = await scene({ files: { a: 'x' }, task: { permissions: SHELL }, script })
  expect(await s.run()).toMatchObject({ reason, steps })
})

const ROWS = times(400, (n) => `row ${n}`).join('\n')
const readSome = (path, limit, offset?) => call('read_file', { path, limit, offset })
const note = (n) => call('remember', { note: `Try ${n} failed.` })
const SEARCHES = [
  'grep -r N .',
  'cd src && grep -c N a.js',
  'cat src/a.js | grep -i N',
  'find . -type f | xargs grep N',
]

test.each([
  [
    'edit and test, as the failures fall',
    times(9, (n) => sh(`echo ${n} > src/a.js; echo ${12 - n} failing; exit 1`)),
  ],
  ['searches with no match', times(9, (n) => sh(SEARCHES[n % 4].replace('N', `needle${n}`)))],
  ['searches by the tool', times(9, (n) => call('search_files', { pattern: `needle${n}` }))],
  [
    'a build into a new folder each time',
    times(6, (n) => sh(`rm -rf dist; mkdir -p dist/build-${n}; cp src/a.js dist/build-${n}/`)),
  ],
  ['a queue', times(5, () => sh('mkdir -p done; mv "queue/$(ls queue | head -1)" done/'))],
  ['a queue of files named by their times', times(5, () => sh('mv "mail/$(ls mail | head -1)" src/'))],
  ['a queue whose worker exits 1', times(5, () => sh('mv "queue/$(ls queue | head -1)" src/; exit 1'))],
  ['a queue of lines', times(5, () => sh('head -1 rows >> done; sed -i 1d rows'))],
  ['reading on', times(5, (n) => readSome('rows', 50, n * 50))],
  ['reading much more each time', [10, 50, 300].map((limit) => readSome('rows', limit))],
  ['a note in each step', times(4, note)],
  ['scripts that differ in a comment', times(4, (n) => sh(`cat > run.sh <<END\n# ${n}\nEND`))],
  ['a # that is quoted', times(4, (n) => sh(`test -n 'a #${n}'`))],
])('healthy work goes on: %s', async (_name, script) => {
  const queue = Object.fromEntries(times(5, (n) => [`queue/${n}`, 'the same']))
  const mail = Object.fromEntries(times(5, (n) => [`mail/20260304-10150${n}.eml`, 'the same']))
  const files = { 'src/a.js': 'a', rows: ROWS, ...queue, ...mail }
  const s = await scene({ files, task: { permissions: SHELL }, script })
  expect(await s.run()).toMatchObject({ reason: 'answered', steps: script.length + 1 })
})

test.each([
  ['a comment after the command', (n) => sh(`cat missing # try ${n}`), 'repeating', 3],
  ['a comment before it', (n) => sh(`# it's try ${n}\ncat missing`), 'repeating', 3],
  ['another limit on a short file', (n) => readSome('a', 10 * n), 'repeating', 3],
  ['another limit on a long one', (n) => readSome('rows', 100 + n), 'repeating', 3],
  ['a new note beside it', (n) => together(read('missing'), note(n)), 'repeating', 3],
  ['a new note in between', (n) => (n % 2 ? read('missing') : note(n)), 'repeating', 5],
  ['a longer wait beside it', (n) => together(read('a'), call('wait', { seconds: n })), 'repeating', 3],
  ['a note beside each new failure', (n) => together(read(`no-${n}`), note(n)), 'no_progress', 8],
  ['a search that cannot start', (n) => sh(`grep x no-${n}`), 'no_progress', 8],
  ['a failure that leaves a new log', () => sh('mktemp log.XXXXXX >/dev/null; exit 1'), 'repeating', 3],
])('a loop is not hidden by %s', async (_name, step, reason, steps) => {
  const task = { permissions: SHELL, limits: { steps: 12 } }
  const s = await scene({ files: { a: 'x', rows: ROWS }, task, script: ({ n }) => step(n) })
  expect(await s.run()).toMatchObject({ reason, steps })
})
