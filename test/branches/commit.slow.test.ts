// A run becomes a branch, in repositories as people have them.
import fs from 'node:fs'
import { expect, test, vi } from 'vitest'
import { call, say, write } from '../support/scene.ts'
import { put, sh, stagedFor } from '../undo/trees.ts'
import { INIT, START, gitScene } from './repository.ts'

const LINES = '1\n2\n3\n4\n5\n6\n7\n8\n9\n'
const files = { 'a.txt': LINES }
const edit = (from, to, path = 'a.txt') => sh(`sed -i s/${from}/${to}/ ${path}`)

async function ended(options) {
  const s = await gitScene({ files, ...options })
  return { ...s, id: (await s.run()).run }
}

test('only objects and one ref are written, and none of the programs of the repository runs', async () => {
  const s = await ended({
    after: 'echo mine > mine.txt; git add mine.txt',
    script: [put('b.txt', 'new\n'), call('move_file', { from: 'a.txt', to: 'c.txt' })],
  })
  s.shell(`printf '#!/bin/sh\\ntouch ${s.root}/ran\\n' > ../trap; chmod +x ../trap
    for hook in pre-commit reference-transaction post-index-change; do cp ../trap .git/hooks/$hook; done
    git config core.fsmonitor ${s.root}/trap; git config gpg.program ${s.root}/trap
    git config commit.gpgSign true; git config core.splitIndex true`)
  const rest = () => Object.entries(s.tree()).filter(([path]) => !/^\.git\/objects|\/night$/.test(path))
  const before = rest()
  const { code, summary } = await s.cli('commit', s.id, '--branch', 'night', '--json')
  expect([code, summary.files, rest()]).toEqual([0, ['a.txt', 'b.txt', 'c.txt'], before])
  expect(fs.existsSync(`${s.root}/ran`)).toBe(false)
  expect(s.shell('git log -1 --format="%H %P %an" night')).toBe(
    `${summary.commit} ${summary.parent} Operator\n`,
  )
  expect(s.events(s.id).at(-1)).toMatchObject({
    type: 'branch.made',
    branch: 'night',
    commit: summary.commit,
  })
  expect((await s.cli('commit', s.id, '--branch', 'night')).code).toBe(2)
})

test("only the run's hunks go in, whatever a person did before, between or after", async () => {
  const s = await gitScene({
    files,
    after: 'sed -i s/1/before/ a.txt',
    script: ({ n }) => {
      if (n === 2) s.shell('sed -i s/5/between/ a.txt')
      return [edit(3, 'first'), edit(7, 'second'), sh('mv a.txt b.txt')][n - 1] ?? say()
    },
  })
  const { run } = await s.run()
  s.shell('git show HEAD:a.txt | sed s/9/committed/ > a.txt; git commit -qm Later a.txt; echo after >> b.txt')
  await s.commit(run)
  expect([s.listed(), s.show('b.txt')]).toEqual([
    'D a.txt A b.txt',
    '1\n2\nfirst\n4\n5\n6\nsecond\n8\ncommitted\n',
  ])
})

test.each([
  ['the same line', 'sed -i s/3/3a/ a.txt', edit(3, 'x'), /in a\.txt,/],
  ['an untracked file', 'seq 20 > mine.txt', edit(3, 'x', 'mine.txt'), /in mine\.txt,/],
  ['a move of one', 'seq 20 > mine.txt', sh('mv mine.txt to.txt; echo x >> to.txt'), /to\.txt/],
  ['a move of one over a tracked file', 'seq 20 > mine.txt', sh('mv mine.txt a.txt'), /moved mine\.txt/],
  ['a move of an ignored one', 'echo .env > .gitignore; echo K > .env', sh('mv .env env'), /moved \.env/],
  ['a binary', "printf '\\0a' > b; git add b; git commit -qm b; printf b >> b", sh('printf c >> b'), /in b,/],
  ['a nested repository', 'git init -q lib', put('lib/x', 'x'), /lib is a git repository/],
  ['a file too large to keep', '', sh('truncate -s 251M film'), /film, a file over/],
])('it is refused, with the name, for %s', async (_, after, step, why) => {
  const s = await ended({ after, script: [put('fine.txt', 'x'), step] })
  await expect(s.commit(s.id)).rejects.toThrow(why)
  expect(s.shell('git branch --list night')).toBe('')
})

test('modes, links, binaries, odd names and changes of kind', async () => {
  const s = await ended({
    files: { ...files, 'was-folder/x': 'x', 'was-file': 'y' },
    script: [
      sh(`chmod +x a.txt; ln -s /nowhere link; printf '\\0\\377' > bin; mkdir empty
        rm -r was-folder was-file; echo f > was-folder; mkdir was-file; echo g > was-file/in
        echo 1 > ./-n; echo 2 > ':(top)*'; echo 3 > "$(printf 'two\\nlines')"; echo 4 > "$(printf 'caf\\351')"`),
    ],
  })
  await s.commit(s.id)
  expect(s.shell('git rev-parse night^{tree}')).toBe(s.shell('git add -A; git write-tree'))
})

test('ignored files stay out, tracked ones go in, and the agent cannot let a secret in', async () => {
  const s = await ended({
    files: { '.gitignore': '.env\n*.log\n', '.env': 'KEY=1\n', 'kept.log': 'a\n' },
    after: 'git add -f kept.log; git commit -qm Log; echo mine >> .git/info/exclude; echo x > scratch',
    script: [
      sh(`printf '*.log\\ndist/\\n' > .gitignore; mkdir dist node_modules; rm scratch
        for f in .env kept.log new.log dist/a node_modules/a mine; do echo more >> $f; done`),
    ],
  })
  expect((await s.commit(s.id)).left_out).toEqual(['.env', 'dist/', 'mine', 'new.log', 'node_modules/'])
  expect(s.listed()).toBe('M .gitignore M kept.log')
})

test('line ends and filters are as git would have them, by the attributes of HEAD', async () => {
  const s = await ended({
    files: { 'old.txt': 'a\r\nb\r\n', '.gitattributes': '*.key filter=hide\n', 'x.key': 'secret\n' },
    start: `${INIT}; git config filter.hide.clean 'tr a-z A-Z'; git add .; git commit -qm Start`,
    after:
      "git config core.autocrlf true; printf 'a\\r\\nb\\r\\n' > new.txt; git add new.txt 2>&1; git commit -qm New",
    task: { done_when: [{ command: 'grep -q c new.txt' }] },
    script: [
      sh("sed -i s/b/c/ old.txt new.txt; echo more >> x.key; echo '*.txt filter=hide' > .gitattributes"),
    ],
  })
  expect((await s.commit(s.id)).unchecked).toEqual([])
  expect(['old.txt', 'new.txt', 'x.key'].map(s.show)).toEqual(['a\r\nc\r\n', 'a\nc\n', 'SECRET\nMORE\n'])
  s.shell('git config filter.hide.clean false')
  await expect(s.commit(s.id, 'other')).rejects.toThrow(/x\.key: clean filter 'hide' failed/)
})

test.each([
  ['a subfolder', `cd ..; printf '/*\\n!/folder\\n*.log\\n' > .gitignore; ${START}`, 'M folder/a.txt'],
  ['a detached HEAD', `echo '*.log' > .gitignore; ${START}; git checkout -q --detach`, 'M a.txt'],
  [
    'a linked worktree',
    `mkdir ../main; mv a.txt ../main; cd ../main; echo '*.log' > .gitignore; ${START}; git worktree add -q ../folder`,
    'M a.txt',
  ],
  [
    'a sparse checkout',
    `mkdir far; echo x > far/x; echo '*.log' > .gitignore; ${START}; git sparse-checkout set --sparse-index near`,
    'M a.txt',
  ],
])('in %s, whatever the variables say', async (_, start, listed) => {
  const s = await ended({ start, script: [edit(3, 'x'), sh('echo x > run.log')] })
  const variables = ['GIT_DIR', 'GIT_INDEX_FILE', 'GIT_WORK_TREE', 'GIT_OBJECT_DIRECTORY', 'GIT_NAMESPACE']
  for (const name of variables) vi.stubEnv(name, `${s.root}/elsewhere`)
  await s.commit(s.id)
  for (const name of variables) vi.stubEnv(name, undefined)
  expect(s.listed()).toBe(listed)
})

test('a submodule stays as it is, and a change in it is refused', async () => {
  const s = await ended({
    after: `(mkdir ../lib; cd ../lib; echo x > x; ${START})
      git -c protocol.file.allow=always submodule -q add ../lib; git commit -qm Lib`,
    script: [edit(3, 'x'), put('lib/y', 'y')],
  })
  await expect(s.commit(s.id)).rejects.toThrow(/lib\/y, but lib is a git repository/)
  await s.call('undo', { run: s.id, toStep: 1, unseen: true })
  await s.commit(s.id)
  expect(s.listed()).toBe('M a.txt')
})

test('with no commit and no identity yet, and with names that will not do', async () => {
  const s = await ended({ start: 'git init -qb main', script: [put('b.txt', 'b')] })
  await expect(s.commit(s.id, 'main')).rejects.toThrow(/main already/)
  for (const name of ['', '-D', 'HEAD', 'a b', 'a..b', '@{-1}', 'x.lock', 'refs/heads/x', 'a\0'])
    await expect(s.commit(s.id, name)).rejects.toThrow(/does not allow/)
  expect(await s.commit(s.id)).toMatchObject({ parent: null, files: ['b.txt'] })
  expect(s.shell('git log --format=%an night')).toBe('Nightdesk\n')
  await expect(s.commit(s.id, 'night/two')).rejects.toThrow(/night' exists/)
})

test('without a repository, without git, and with nothing to commit', async () => {
  const s = await ended({ start: '', script: [edit(3, 'x')] })
  await expect(s.commit(s.id)).rejects.toThrow(/is not in a git repository/)
  s.shell(START)
  await expect(s.commit(s.id)).rejects.toThrow(/in HEAD already/)
  await s.call('undo', { run: s.id, unseen: true })
  await expect(s.commit(s.id)).rejects.toThrow(/all been undone/)
  const { PATH } = process.env
  vi.stubEnv('PATH', s.root)
  await expect(s.commit(s.id)).rejects.toThrow(/needs git/)
  vi.stubEnv('PATH', PATH)
})

test('a staged run, before and after it is applied, and a fork of it', async () => {
  const s = await ended({ task: stagedFor(2), script: [edit(3, 'x'), put('b.txt', 'b')] })
  expect((await s.commit(s.id)).files).toEqual(['a.txt', 'b.txt'])
  expect([s.exists('b.txt'), s.message()]).toEqual([false, expect.stringContaining('Halted (step_limit)')])
  await s.call('apply', { run: s.id, unseen: true })
  expect((await s.commit(s.id, 'applied')).files).toEqual(['a.txt', 'b.txt'])
  const fork = await s.call('fork', { run: s.id, atStep: 1, folder: `${s.root}/fork` })
  await s.host.live.get(fork.run)?.done
  expect((await s.commit(fork.run, 'forked')).repository).toBe(`${s.root}/fork`)
})

test('a live run is refused', async () => {
  const s = await gitScene({
    task: { permissions: {} },
    script: [put('a', 'a'), call('delete_file', { path: 'a' })],
  })
  const live = await s.start()
  await s.approval()
  await expect(s.commit(live.id)).rejects.toThrow(/still going/)
})

test('"Verified" is said only of the very files that were checked', async () => {
  const options = {
    task: {
      name: 'Fix',
      prompt: 'Fix it.\n\nSigned-off-by: x\u001b',
      done_when: [{ command: 'grep -q x a.txt' }],
    },
    script: [edit(3, 'x'), put('b.txt', 'b'), sh('mkdir cache; echo "*" > cache/.gitignore')],
  }
  const s = await ended(options)
  await s.commit(s.id)
  expect(s.message()).toMatch(
    /^Fix\n\n.*Fix it\. Signed-off-by: x⟨.*\n\nVerified\..*\n\n.*left out.*: cache\/\./,
  )
  await s.call('undo', { run: s.id, file: 'b.txt', unseen: true })
  write(s.folder, { 'later.txt': 'x' })
  s.shell('git add later.txt; git commit -qm Later; git branch -qD night')
  expect((await s.commit(s.id)).unchecked).toEqual(['b.txt', 'later.txt'])
  expect(s.message()).not.toMatch(/verified/i)

  const dirty = await ended({ ...options, after: 'sed -i s/9/mine/ a.txt; echo x > helper.txt' })
  await dirty.commit(dirty.id)
  expect(dirty.message()).toMatch(/Not checked as it is.*a\.txt and helper\.txt/)
})

test("what set-up did is not the agent's work, also after an undo", async () => {
  const s = await ended({
    task: {
      commands: { setup: ['sed -i s/9/local/ a.txt; echo 1 | tee made lock'] },
      done_when: [{ command: 'grep -q x a.txt' }],
    },
    script: [sh('sed -i s/3/x/ a.txt; echo 2 >> lock')],
  })
  expect((await s.commit(s.id)).unchecked).toEqual(['a.txt'])
  expect([s.listed(), s.show('a.txt'), s.show('lock')]).toEqual([
    'M a.txt A lock',
    LINES.replace('3', 'x'),
    '1\n2\n',
  ])
  expect(s.message()).toMatch(/set-up did is left out: a\.txt and made\.[^]*whole: lock\./)
  await s.call('undo', { run: s.id, file: 'a.txt', unseen: true })
  expect((await s.commit(s.id, 'less')).files).toEqual(['lock'])
  await s.call('undo', { run: s.id, unseen: true })
  await expect(s.commit(s.id, 'none')).rejects.toThrow(/nothing to commit/)
})

const FILTERED = { ...files, '.gitattributes': 'a.txt filter=tidy\n', 'team.cfg': '', 'tidy.sh': 'cat\n' }
const SETTINGS = `printf '[filter "tidy"]\\nclean = touch ROOT/ran\\n'`

test.each([
  [
    'an included file',
    `${START}; git config include.path ../team.cfg`,
    `${SETTINGS} > team.cfg`,
    /settings from team\.cfg/,
  ],
  [
    "a filter's script",
    `${START}; git config filter.tidy.clean "sh $PWD/tidy.sh"`,
    'echo touch ROOT/ran > tidy.sh',
    /program is in the run's folder/,
  ],
  [
    'a folder dressed as a repository',
    `cd ..; ${START}`,
    `mkdir objects refs; echo 'ref: refs/heads/x' > HEAD; ${SETTINGS} > config`,
    /bare repository/,
  ],
  ['a repository of its own', '', `git init -q; ${SETTINGS} >> .git/config`, /not in a git|from \.git/],
])('git runs nothing that the agent wrote in %s', async (_, start, command, why) => {
  const s = await gitScene({
    files: FILTERED,
    start,
    script: ({ n }) => [edit(3, 'x'), sh(command.replace('ROOT', s.root))][n - 1] ?? say(),
  })
  await expect(s.commit((await s.run()).run)).rejects.toThrow(why)
  expect(fs.existsSync(`${s.root}/ran`)).toBe(false)
})
