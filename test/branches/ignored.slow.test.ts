// What git ignores is folded away in review, and nothing can be hidden that way.
import { expect, test } from 'vitest'
import { IgnoreRules, NO_OUTER_RULES } from '../../src/main/snapshots/ignore-rules.ts'
import { firstTree } from '../../src/main/snapshots/manifest.ts'
import { names, put, sh, stagedFor } from '../undo/trees.ts'
import { START, gitScene } from './repository.ts'

const many = (folder) => `mkdir -p ${folder}; for n in 1 2 3 4 5; do echo bulk$$ $n >> ${folder}/$n; done`
const shown = async (s, run) => names((await s.call('diff', { run })).changes.filter(({ fold }) => !fold))

test('by-products become a count, which a path or --all opens, and undo takes them back', async () => {
  const s = await gitScene({
    files: { '.gitignore': 'htmlcov/\n', 'src/.gitignore': '*.o\n', 'src/a.c': 'old\n', 'b.c': 'b\n' },
    script: [sh(`echo new > src/a.c; echo object > src/a.o; ${many('htmlcov')}`)],
  })
  const before = s.tree()
  const { run, done, changed } = await s.run()
  expect([done, changed]).toEqual(['1 file changed; 6 ignored files added.', 8])
  const text = async (...args) => (await s.cli('diff', run, ...args)).stdout
  expect(await text()).toMatch(/\+new\n\n+1 change\.[^]*6 more changes[^]*htmlcov\/: 5 files added/)
  expect(await text()).not.toContain('bulk')
  expect(await text('--all')).toContain('+bulk')
  expect((await text('./htmlcov/2', 'b.c')).match(/^\+\w+/gm)).toEqual([expect.stringContaining('+bulk')])
  expect(await text('src/')).toMatch(/\+new[^]*src\/a\.o: 1 file added/)
  expect((await s.cli('diff', run, 'scr')).code).toBe(2)
  const { lines } = await s.cli('diff', run, '--json')
  expect(lines.find(({ path }) => path === 'src/a.o')).toMatchObject({
    what: 'added',
    ignored: true,
    diff: expect.stringContaining('+object'),
  })
  await s.call('undo', { run, unseen: true })
  expect(s.tree()).toEqual(before)
})

test('new rules, an ignored file that was there, a tracked one and a file tool hide nothing', async () => {
  const s = await gitScene({
    files: { '.gitignore': '.env\nout/\n', '.env': 'A=1\n', 'a.py': 'a\n', 'lib/b.py': 'b\n' },
    after: `${many('out')}; git add -f out; git commit -qm Out`,
    script: [
      sh('echo new.py >> .gitignore; echo "*" > lib/.gitignore; mkdir own; echo "*" > own/.gitignore'),
      sh(`echo x | tee new.py lib/new.py own/new.py >> .env; mv a.py out/; ${many('out')}`),
      put('out/by-tool', 'x'),
      sh('echo more >> out/by-tool; echo y > out/by-command'),
    ],
  })
  const { changes } = await s.call('diff', { run: (await s.run()).run })
  expect(names(changes.filter(({ fold }) => fold))).toEqual(['out/by-command'])
})

test('changes in bulk are folded, and their line says what became of which folder', async () => {
  const s = await gitScene({
    files: { '.gitignore': 'data/\n' },
    after: `${many('data')}; ${many('old')}; echo '*' > old/.gitignore`,
    script: [sh(`rm data/*; ${many('old')}; ${many('new')}; echo '*' > new/.gitignore`)],
  })
  const { run } = await s.run()
  expect(await shown(s, run)).toEqual([])
  expect((await s.call('diff', { run })).folds).toEqual([
    { path: 'new/', why: '6 files added, and ignored by a .gitignore that the run made' },
    { path: 'data/', why: '5 files removed' },
    { path: 'old/', why: '5 files changed' },
  ])
})

test('the rules agree with git', async () => {
  const paths = [
    'build/a',
    'p/build/a',
    'p/build/a.log',
    'p/keep.log',
    'q/keep.log',
    'top',
    'p/top',
    'A.LOG',
    '...',
  ]
  const s = await gitScene({
    files: { '.gitignore': '\ufeffbuild/\r\n*.log\n/top\n', 'p/.gitignore': '!build/\n!keep.log\n' },
  })
  const { blobs } = s.host.store
  const tree = firstTree(blobs, s.host.reader.state((await s.run()).run))
  const rules = new IgnoreRules(blobs, tree, NO_OUTER_RULES)
  expect(paths.filter((path) => rules.rootOf(path))).toEqual(
    s
      .shell(`mkdir build p/build; git check-ignore ${paths.join(' ')}`)
      .trim()
      .split('\n'),
  )
})

test('bytecode is no conflict, whoever made or removed it, but another file among it is', async () => {
  const compile = (folder) => `mkdir -p ${folder}/__pycache__; echo x > ${folder}/__pycache__/a.pyc`
  const s = await gitScene({
    after: compile('old'),
    script: [sh(`rm -r old/*; ${compile('.')}; ${compile('made')}; ${compile('odd')}; mkdir later`)],
  })
  const { run } = await s.run()
  s.shell(`${compile('later')}; echo mine > odd/__pycache__/notes.txt`)
  const { conflicts } = await s.call('undo', { run, unseen: true })
  expect(names(conflicts)).toEqual(['odd/__pycache__'])
  expect(s.shell('ls; cat odd/__pycache__/notes.txt')).toBe('odd\nold\nmine\n')
})

test.each([
  ['a repository of its own', '', 'git init -q; echo "*" > .git/info/exclude'],
  [
    'included settings',
    `${START}; git config include.path ../team.cfg`,
    'echo "*" > all; git config -f team.cfg core.excludesFile all',
  ],
])('the agent hides nothing with %s', async (_, start, command) => {
  const s = await gitScene({ files: { 'team.cfg': '' }, start, script: [sh(`${command}; echo x > new.py`)] })
  expect(await shown(s, (await s.run()).run)).toContain('new.py')
})

test("a cache that was there is folded, and set-up's changes are told from the agent's", async () => {
  const s = await gitScene({
    after:
      'mkdir cache other; echo "*" | tee cache/.gitignore other/.gitignore cache/CACHEDIR.TAG cache/a other/a',
    task: { commands: { setup: ['echo 1 | tee made both'] } },
    script: [sh('echo 2 | tee cache/a other/a both; touch other/CACHEDIR.TAG')],
  })
  const { run } = await s.run()
  expect(await shown(s, run)).toEqual(['both', 'made', 'other/a'])
  expect((await s.cli('diff', run, '--stat')).stdout.match(/\w+ \(by set-up\)/g)).toEqual([
    'made (by set-up)',
  ])
})

test('bytecode on both sides is no conflict for an apply', async () => {
  const compile = (folder) => `mkdir -p ${folder}/__pycache__; echo $$ > ${folder}/__pycache__/a.pyc`
  const s = await gitScene({
    files: { 'gone/a.py': 'a\n' },
    task: stagedFor(1),
    script: [sh(`rm -r gone; ${compile('.')}; echo b > b.py`)],
  })
  const { run } = await s.run()
  s.shell(`${compile('.')}; ${compile('gone')}`)
  expect((await s.call('apply', { run, unseen: true })).conflicts).toEqual([])
  expect(s.shell('LC_ALL=C ls')).toBe('__pycache__\nb.py\n')
})
