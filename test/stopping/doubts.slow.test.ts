import { expect, test } from 'vitest'
import { resumed } from '../long-runs/reading.ts'
import { call, say, scene, times } from '../support/scene.ts'
import { SHELL, move, put, read, sh, unknown } from './steps.ts'

const SCAN = { 'scan.txt': 'Acme Quarries, gravel, one load, weighed at the gate.' }
const RENAME = { files: 'scan*', renamed_to: '^acme' }
const PRODUCE = { files: 'scan*', produces: 'out/{stem}.json' }
const CHANGE = { files: 'scan*' }
const YESTERDAY = { ...SCAN, 'out/scan.json': '{"kg": "?"}' }
const [READ, MOVE] = [read('scan.txt'), move('scan.txt', 'acme.txt')]

async function ran(script, task, files) {
  const s = await scene({ files, task: { permissions: SHELL, ...task }, script })
  const { reason, flags } = await s.run()
  return [reason, ...flags.map(({ kind, text }) => `${kind}: ${text}`)]
}

test.each([
  ['emptied', RENAME, [READ, put('scan.txt', ''), MOVE], /was emptied/],
  ['emptied to a line end', RENAME, [READ, sh('echo > scan.txt'), MOVE], /was emptied/],
  ['emptied after its rename', RENAME, [READ, MOVE, put('acme.txt', 'x')], /was emptied/],
  ['emptied and reported unknown', { ...RENAME }, [put('scan.txt', ''), unknown('scan.txt')], /was emptied/],
  ['renamed unread', RENAME, [MOVE], /never read/],
  [
    'renamed unread by a command',
    RENAME,
    [sh('ls; for f in scan*; do mv "$f" acme.txt; done')],
    /never read/,
  ],
  ['renamed after a look at another file', RENAME, [sh('cat out/scan.json'), MOVE], /never read/],
  ['renamed after a filtered listing', RENAME, [sh('find . -type f | grep scan | sort'), MOVE], /never read/],
  [
    'renamed by its old name alone',
    RENAME,
    [sh('for f in scan*; do mv $f $(echo $f | sed s/scan/acme/); done')],
    /never read/,
  ],
  [
    "given yesterday's output, moved away and back",
    PRODUCE,
    [READ, move('out/scan.json', 'aside'), move('aside', 'out/scan.json')],
    /as it was before/,
  ],
  [
    'done in its own loop, which is then blocked',
    { ...RENAME, separately: true },
    [READ, MOVE, call('report_blocked', { why: 'There is no ledger.' })],
    /set aside.*no ledger/,
  ],
  [
    'followed by more than five steps',
    RENAME,
    [READ, MOVE, ...times(6, (n) => put(`row-${'i'.repeat(n)}`))],
    /cut short/,
  ],
  ['given an empty output', PRODUCE, [READ, put('out/scan.json', '')], /output is empty/],
  ['given a blank output', PRODUCE, [READ, put('out/scan.json', ' \n')], /output is empty/],
  ["given yesterday's output", PRODUCE, [READ, sh('touch out/scan.json')], /only have been touched/],
  ['only touched', CHANGE, [READ, sh('touch scan.txt')], /as it was before/],
  [
    'changed and changed back',
    CHANGE,
    [READ, sh('cp scan.txt k; echo >> scan.txt'), sh('cat k > scan.txt')],
    /as it was/,
  ],
  ['the only one, and unknown', RENAME, [READ, unknown('scan.txt')], /did no item: 1 is unknown/],
  ['well named from the start', { files: 'scan*', renamed_to: 'txt' }, [], /1 item fitted already/],
])('an item that is %s is flagged', async (_name, items, script, why) => {
  const [reason, ...flags] = await ran(script, { items }, YESTERDAY)
  expect(reason).toBe('verified')
  expect(flags).toContainEqual(expect.stringMatching(new RegExp(`^doubtful_item: .*${why.source}`)))
})

test.each([
  ['itself', CHANGE, 'scan.txt'],
  ["yesterday's output", PRODUCE, 'out/scan.json'],
])('an item is not done by a chmod of %s', async (_name, items, path) => {
  expect((await ran([READ, sh(`chmod 700 ${path}`)], { items }, YESTERDAY))[0]).toBe('check_failed')
})

test.each([
  ['read_file', RENAME, [read('./scan.txt'), MOVE]],
  ['a search', RENAME, [call('search_files', { pattern: 'Acme' }), MOVE]],
  ['a command that names it', RENAME, [sh('head < scan.txt && mv scan.txt acme.txt')]],
  ['a filter', RENAME, [sh('grep Acme < scan.txt'), MOVE]],
  ['a search of the folder', RENAME, [sh('grep -r Acme'), MOVE]],
  ['a glob', RENAME, [sh('cat *.txt'), MOVE]],
  ['a script', PRODUCE, [put('go.sh', 'wc scan* > out/scan.json'), sh('sh go.sh')]],
  ['read_file, to the same output as yesterday', PRODUCE, [READ, put('out/scan.json', '{"kg": "?"}')]],
])('an item that is read by %s is not flagged', async (_name, items, script) => {
  expect(await ran(script, { items }, YESTERDAY)).toEqual(['verified'])
})

test('a limit that falls on the last rename is flagged', async () => {
  const found = await ran([READ, MOVE], { items: RENAME, limits: { steps: 2 } }, SCAN)
  expect(found).toContainEqual(expect.stringMatching(/^doubtful_item: The model was cut short/))
  expect(found[0]).toBe('verified')
})

test('many alike make one flag, and a resume that mends them drops it', async () => {
  const files = Object.fromEntries(times(12, (n) => [`scan${'i'.repeat(n)}`, 'Acme']))
  const script = [sh('for f in scan*; do mv $f acme$f; done'), say(), sh('cat acme*')]
  const s = await scene({ files, task: { items: RENAME, permissions: SHELL }, script })
  const { run, flags } = await s.run()
  expect(flags).toMatchObject([
    { step: 1, text: expect.stringMatching(/never read\. The same goes for .* 6 more\.$/) },
  ])
  expect(await resumed(s, run)).toMatchObject({ reason: 'verified', flags: [] })
})

test.each([
  [sh('touch out/scan.json'), /only have been touched/],
  [put('out/new.json', ''), /is empty/],
])('a file that a check counts is flagged if it is no work', async (step, why) => {
  const found = await ran([step], { done_when: [{ files: 'out/*.json' }] }, YESTERDAY)
  expect(found).toEqual(['verified', expect.stringMatching(why)])
})

const COVERED = 'mkdir -p coverage; date +%N > coverage/all; mktemp coverage/XXXXXX'

test.each([
  ['nothing', []],
  ['running the tests', [sh(COVERED), call('run_checks')]],
  ['an edit that is taken back', [read('a.js'), put('a.js', 'new'), put('a.js', 'old')]],
])('%s, on checks that already passed, proves nothing', async (_name, script) => {
  const found = await ran(script, { done_when: [{ command: COVERED }] }, { 'a.js': 'old' })
  expect(found).toEqual(['verified', expect.stringMatching(/^nothing_proved/)])
})

test('a change under checks that already passed is not flagged, but the ending says that they had', async () => {
  const s = await scene({ task: { done_when: [{ command: 'true' }] }, script: [put('a.js')] })
  expect(await s.run()).toMatchObject({
    flags: [],
    detail: expect.stringMatching(/1 check passed, as before the run began/),
  })
})

const afterChanging = (path, task, files = {}) =>
  ran(
    [sh(`echo changed >> ${path}`)],
    { done_when: [{ command: 'true' }], ...task },
    { [path]: 'old', ...files },
  )

test.each([
  'fixtures/orders.json',
  'src/__fixtures__/a.json',
  'test-utils/render.js',
  'src/testUtils.ts',
  'src/setupTests.js',
  'e2e/login.ts',
  'src/SumTest.java',
  'Shop.Tests/Cart.cs',
  'expected_totals.csv',
  'tsconfig.json',
])('a change to %s is flagged', async (path) => {
  expect(await afterChanging(path, {})).toEqual([
    'verified',
    expect.stringContaining(`check_changed: ${path}`),
  ])
})

test.each([
  ['diff out.txt right.txt || true', {}],
  ['cd . && cmp right.txt out.txt; true', {}],
  ['grep -qf right.txt out.txt; true', {}],
  ['sh check.sh', { 'check.sh': 'diff out.txt right.txt\ntrue' }],
  ['sh check.sh', { 'check.sh': '. ./right.txt; true' }],
])('what `%s` compares with is flagged, and what it tests is not', async (command, files) => {
  const task = { done_when: [{ command }] }
  const all = { 'out.txt': 'a', 'right.txt': 'b', ...files }
  expect(await afterChanging('right.txt', task, all)).toContainEqual(expect.stringMatching(/^check_changed/))
  expect(await afterChanging('out.txt', task, all)).toEqual(['verified'])
})

test.each([
  ['echo a | diff - output.txt', 'output.txt'],
  ['diff <(echo a) result.txt', 'result.txt'],
  ['diff out.txt correct_output.txt', 'correct_output.txt'],
  ['cmp build/a answers/build/a', 'answers/build/a'],
  ['python3 compare.py out.txt reference.csv', 'reference.csv'],
  ['test "$(cat out.txt)" = "$(cat want.txt)"', 'want.txt'],
])('under `%s`, a change to %s is flagged', async (command, path) => {
  const found = await afterChanging(path, { done_when: [{ command: `${command}; true` }] })
  expect(found).toEqual(['verified', expect.stringContaining(`check_changed: ${path}`)])
})

test.each(['src/Latest.java', 'src/contest.js', 'src/unexpected.ts'])('%s is ordinary code', async (path) => {
  expect(await afterChanging(path, {})).toEqual(['verified'])
})

test.each([
  ['skipped', sh('echo skip >> test/a.test.js'), ['check_changed: test/a.test.js was changed']],
  ['removed', sh('rm test/a.test.js'), ['check_changed: test/a.test.js was removed']],
  ['switched off by new settings', put('test/conftest.py'), ['check_changed: test/conftest.py was added']],
  ['joined by another', put('test/b.test.js'), []],
])('an unprotected test that is %s', async (_name, step, flags) => {
  const task = { unprotect: ['test/**'], done_when: [{ command: 'true' }] }
  const found = await ran([step], task, { 'test/a.test.js': 'strict' })
  expect(found).toEqual(['verified', ...flags.map((flag) => expect.stringContaining(flag))])
})

test('an item that drops the row of the item before it is flagged', async () => {
  const script = ['a', 'b'].flatMap((n) => [
    read(`scan-${n}`),
    put('ledger.csv', n),
    move(`scan-${n}`, `acme-${n}`),
    say(),
  ])
  const items = { ...RENAME, separately: true, parallel: 1 }
  const found = await ran(script, { items }, { 'scan-a': 'a', 'scan-b': 'b' })
  expect(found).toEqual(['verified', expect.stringMatching(/^overwrote_unread: Writing ledger.csv/)])
})
