// What may be added to and never taken from: append-only files, and the tests under `add_tests`.
import fs from 'node:fs'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { describe, expect, onTestFinished, test } from 'vitest'
import { call, say, scene, times, until } from '../support/scene.ts'

const sh = (command) => call('run_command', { command })
const put = (path, content = 'new') => call('write_file', { path, content })
const permissions = { allow: ['run_command', 'delete_file'] }
const outcomesOf = (s, run) =>
  s.events(run).flatMap(({ type, outcome }) => (type === 'call.finished' ? [outcome] : []))
const listing = (folder) => fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).toSorted()

describe('append_only', () => {
  const LEDGER = 'books/ledger.csv'
  const books = (script, task = {}) =>
    scene({
      files: { [LEDGER]: 'monday\n', 'books/notes.txt': 'notes' },
      task: { permissions, append_only: ['books/*.csv'], ...task },
      script,
    })

  test.each([
    sh(`echo only me, and at some length > ${LEDGER}`),
    sh(`sed -i /tuesday/d ${LEDGER}`),
    sh(`: > ${LEDGER}`),
    sh(`rm ${LEDGER}`),
    sh(`mkdir old; mv ${LEDGER} old/`),
    sh(`mv ${LEDGER} copy; ln -s ../copy ${LEDGER}`),
    sh(`rm ${LEDGER}; mkdir ${LEDGER}; touch ${LEDGER}/a`),
    sh('mv books old'),
    sh('mv books old; ln -s old books'),
    sh('rm -r books; touch books'),
    call('delete_file', { path: LEDGER }),
    call('move_file', { from: LEDGER, to: 'old.csv' }),
    call('move_file', { from: 'books', to: 'old' }),
  ])('keeps every row against %j', async (step) => {
    const s = await books([sh(`echo tuesday >> ${LEDGER}`), step])
    const { run } = await s.run()
    expect(outcomesOf(s, run)).toEqual(['ok', 'refused'])
    expect(s.events(run).findLast(({ remedy }) => remedy).remedy).toBe('take books/*.csv out of append_only')
    expect([s.read(LEDGER), listing(s.folder)]).toEqual([
      'monday\ntuesday\n',
      ['books', LEDGER, 'books/notes.txt'],
    ])
  })

  test.each([false, true])(
    'lets a file be made and grow, and undo takes it back (staged: %s)',
    async (staged) => {
      const grow = `cat ${LEDGER} > t; echo tuesday >> t; mv t ${LEDGER}; echo a > books/new.csv`
      const s = await books([sh(grow), sh('echo b > books/new.csv')], {
        staged,
        done_when: [{ command: 'true' }],
      })
      const { run } = await s.run()
      expect([s.read(LEDGER), s.read('books/new.csv')]).toEqual(['monday\ntuesday\n', 'a\n'])
      expect((await s.cli('undo', run)).code).toBe(0)
      expect([s.read(LEDGER), s.exists('books/new.csv')]).toEqual(['monday\n', false])
    },
  )

  test('puts back what a command took just before a crash', async () => {
    const s = await books([sh(`echo gone > ${LEDGER}; sleep 600`)])
    const { child, done } = s.launch('run', s.taskFile)
    await until(() => s.read(LEDGER) === 'gone\n')
    child.kill('SIGKILL')
    await done
    const { summary } = await s.cli('runs', '--json')
    await s.cli('resume', summary.run)
    expect(s.read(LEDGER)).toBe('monday\n')
  })

  test('saves a download over it only if that holds what was there', async () => {
    const server = createServer(({ url }, response) =>
      response.end(url === '/all' ? 'monday\nmore\n' : 'more\n'),
    )
    await once(server.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void server.close())
    const url = `http://127.0.0.1:${(server.address() as { port: number }).port}/`
    const save = (name) => call('http_request', { url: url + name, save_to: LEDGER })
    const s = await books([save('new'), save('all')], { network: [{ url }] })
    expect([outcomesOf(s, (await s.run()).run), s.read(LEDGER)]).toEqual([
      ['refused', 'ok'],
      'monday\nmore\n',
    ])
  })
})

describe.each([1, 500])('add_tests with %i tests', (count) => {
  const OLD = 'test/1.test.js'
  const project = (script) =>
    scene({
      files: Object.fromEntries(times(count, (n) => [`test/${n}.test.js`, `strict ${n}`])),
      task: { permissions, done_when: [{ command: 'true', add_tests: true }] },
      script,
    })

  test('lets tools and commands add, change and remove new tests', async () => {
    const s = await project([
      put('test/a.test.js'),
      sh('echo b > test/b.test.js; echo more >> test/a.test.js; mkdir tests; touch tests/test_c.py'),
      call('delete_file', { path: 'test/b.test.js' }),
      sh('rm -r tests'),
    ])
    const { run, reason } = await s.run()
    expect([reason, outcomesOf(s, run)]).toEqual(['verified', ['ok', 'ok', 'ok', 'ok']])
    expect(s.read('test/a.test.js')).toBe('newmore\n')
  })

  test.each([
    put(OLD),
    sh(`echo skip > ${OLD}`),
    sh('mv test old'),
    put('test/conftest.py'),
    sh('mkdir -p test/__mocks__ test/node_modules/a; touch test/__mocks__/fs.js test/package.json'),
  ])('refuses %j', async (step) => {
    const s = await project([step])
    await s.run()
    expect([s.resultsOf(1)[0].isError, s.read(OLD), listing(s.folder).length]).toEqual([
      true,
      'strict 1',
      count + 1,
    ])
  })
})

test('after a resume or a fork, a test that the run added is still its own', async () => {
  const again = {
    calls: ['new', 'old'].map((name) => ['write_file', { path: `${name}.test.js`, content: '2' }]),
  }
  const s = await scene({
    files: { 'old.test.js': 'strict' },
    task: { limits: { steps: 1 }, done_when: [{ command: 'grep 2 new.test.js', add_tests: true }] },
    script: ({ body }) => ({ 1: put('new.test.js', '1'), 3: again })[body.messages.length] ?? say(),
  })
  const { run } = await s.run()
  await s.cli('fork', run, '--at-step', '1', '--folder', 'fork')
  await s.cli('resume', run, '--steps', '5')
  for (const folder of ['.', '../fork'])
    expect([s.read(`${folder}/new.test.js`), s.read(`${folder}/old.test.js`)]).toEqual(['2', 'strict'])
})
