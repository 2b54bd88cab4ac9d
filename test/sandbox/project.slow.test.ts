// What a project needs in the sandbox, and what it must not get along with that.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { scratch, write } from '../support/scene.ts'
import { boxed } from './boxed.ts'

const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
    cwd,
    stdio: 'pipe',
  })

function repository(top, files) {
  write(top, files)
  git(top, 'init', '-q')
  git(top, 'add', '.')
  git(top, 'commit', '-qm', 'Begin')
}

function program(base, name, script) {
  write(base, { [name]: `#!/bin/sh\n${script}\n` })
  fs.chmodSync(path.join(base, name), 0o755)
}

function homeAt(folder) {
  vi.stubEnv('HOME', folder)
  onTestFinished(() => void vi.unstubAllEnvs())
}

test("a copy is seen at the folder's own path, with its covers, and the folder is not", async () => {
  const box = await boxed({
    folder: 'home/work/copy',
    seenAt: 'real',
    files: { a: 'copy\n', kept: 'kept', key: 'canary' },
    beside: { 'real/a': 'canary', 'real/only': 'canary' },
    readOnly: ['kept'],
    hidden: ['key'],
  })
  const real = `${box.base}/real`
  const { text } = await box.sh(`exec 2>&-; pwd; cat ${real}/a only key; echo x > kept; echo new > ${real}/a`)
  expect([text, box.read('a'), box.read('kept')]).toEqual([`${real}\ncopy\n`, 'new\n', 'kept'])
  expect(fs.readFileSync(`${real}/a`, 'utf8')).toBe('canary')
})

describe.each(['linux', 'darwin'])('the %s adapter', (platform) => {
  test('keeps temporary files for the next command, and from a check', async () => {
    const box = await boxed({ platform })
    await box.sh('echo left | tee "$TMPDIR/note" ~/.npmrc')
    const look = 'cat "$TMPDIR/note" ~/.npmrc 2>&-; true'
    expect([(await box.sh(look)).text, (await box.check(look)).text]).toEqual(['left\n', ''])
  })

  test('leaves no compiled Python in the folder', async () => {
    const box = await boxed({ platform, files: { 'a.py': 'print(1)' } })
    expect([(await box.sh('python3 -c "import a"')).text, fs.readdirSync(box.root)]).toEqual([
      '1\n',
      ['a.py'],
    ])
  })

  test("puts the folder's programs on PATH", async () => {
    const base = scratch()
    program(base, 'folder/venv/bin/py-tool', 'echo "$VIRTUAL_ENV"')
    program(base, 'folder/node_modules/.bin/js-tool', 'echo js')
    const box = await boxed({ platform, base, readOnly: ['venv', 'node_modules'] })
    for (const run of [box.sh, box.check])
      expect((await run('py-tool; js-tool')).text).toBe(`${box.root}/venv\njs\n`)
  })

  test('shows a package what it shares with its project, and nothing else', async () => {
    const base = scratch()
    program(base, 'repo/node_modules/.bin/runner', 'node -p "require(\'hoisted\')"')
    program(base, 'repo/.venv/bin/py-tool', 'cat ../../pyproject.toml')
    const secrets = ['repo/.env', 'repo/.npmrc', 'repo/packages/b/index.js', 'node_modules/x', 'vault/key']
    write(base, Object.fromEntries(secrets.map((name) => [name, 'canary'])))
    fs.symlinkSync(`${base}/vault`, `${base}/repo/venv`)
    const beside = {
      'repo/.git/HEAD': '',
      'repo/node_modules/hoisted.js': 'module.exports = 42',
      'repo/pyproject.toml': 'settings\n',
    }
    const box = await boxed({ platform, base, folder: 'repo/packages/a', beside })
    const { text } = await box.check(
      `exec 2>&-; runner; py-tool; cd ${base}; cat ${secrets.join(' ')} repo/venv/key; ! touch repo/node_modules/y`,
    )
    expect([text, fs.existsSync(`${base}/repo/node_modules/y`)]).toEqual(['42\nsettings\n', false])
  })
})

test('a command cannot lead the next sandbox astray through /tmp', async () => {
  const base = fs.mkdtempSync('/tmp/nightdesk-test-')
  onTestFinished(() => fs.rmSync(base, { recursive: true }))
  const tmp = `${scratch()}/tmp`
  fs.mkdirSync(tmp)
  fs.symlinkSync('/nowhere', `${tmp}/${path.basename(base)}`)
  const box = await boxed({ base, tmp, folder: 'deep/folder', files: { a: 'here' } })
  for (const parent of [base, `${base}/deep`])
    expect((await box.sh(`node -e "fs.renameSync('${parent}', '${parent}-aside')"`)).text).toMatch(
      /EBUSY|EROFS/,
    )
  expect((await box.sh('cat a')).text).toBe('here')
})

describe('a check runs no program that the agent could have planted', () => {
  const PLANT = 'mkdir -p $d; printf "#!/bin/sh\\n" > $d/grep; chmod +x $d/grep'
  test.each([
    ['in a new folder', 'node_modules/.bin', {}],
    [
      'in a new folder that is to be put back',
      'node_modules/.bin',
      { reach: { isHidden: () => false, isReadOnly: (name) => name.startsWith('node_modules') } },
    ],
    ['in an unprotected folder', '.venv/bin', { files: { '.venv/bin/python': '' } }],
  ])('%s', async (_name, programs, setting) => {
    const box = await boxed(setting)
    await box.sh(`d=${programs}; ${PLANT}`)
    expect([(await box.sh('grep good nothing')).ok, (await box.check('grep good nothing')).ok]).toEqual([
      true,
      false,
    ])
  })

  test('behind a protected link', async () => {
    const base = scratch()
    write(base, { 'folder/env/bin/python': '' })
    fs.symlinkSync('env', `${base}/folder/.venv`)
    const box = await boxed({ base, readOnly: ['.venv'] })
    await box.sh(`d=env/bin; ${PLANT}`)
    expect([(await box.sh('grep good nothing')).ok, (await box.check('grep good nothing')).ok]).toEqual([
      true,
      false,
    ])
  })
})

test.each([
  ['a Python', { 'pythons/3.12.4/lib/python3.12/os.py': 'library' }, 'library'],
  ['anything else', { 'pythons/3.12.4/lib/python3.12/other.py': 'canary' }, ''],
])("a virtualenv's link to %s outside", async (_name, beside, shown) => {
  const base = scratch()
  program(base, 'pythons/3.12.4/bin/python3.12', `cat ${base}/pythons/3.12/lib/*/* ${base}/pythons/*/key`)
  write(base, { ...beside, 'pythons/3.12.4/key': 'canary', 'folder/.venv/bin/activate': '' })
  fs.symlinkSync('3.12.4', `${base}/pythons/3.12`)
  fs.symlinkSync(`${base}/pythons/3.12/bin/python3.12`, `${base}/folder/.venv/bin/python3`)
  fs.symlinkSync('python3', `${base}/folder/.venv/bin/python`)
  expect((await (await boxed({ base })).sh('.venv/bin/python 2>&-; true')).text).toBe(shown)
})

describe('git', () => {
  const FILES = { 'packages/a/one': '1\n', 'packages/b/two': '2\n', '.gitignore': 'out\n' }
  const LOOK = 'echo 3 > one; touch out; git status --short; git diff --name-only; git log --format=%s'

  test.each(['a repository', 'a worktree', 'a staged copy'])(
    'works in a part of %s, read-only',
    async (kind) => {
      const base = scratch()
      repository(`${base}/repo`, FILES)
      git(`${base}/repo`, 'worktree', 'add', '-q', '../tree')
      const index = fs.readFileSync(`${base}/repo/.git/index`)
      const places = {
        'a repository': { folder: 'repo/packages/a' },
        'a worktree': { folder: 'tree/packages/a' },
        'a staged copy': { folder: 'copy', seenAt: 'repo/packages/a' },
      }
      const box = await boxed({ base, ...places[kind] })
      expect((await box.sh(LOOK)).text).toBe(' M one\npackages/a/one\nBegin\n')
      expect((await box.sh('git add one')).text).toMatch(/git is read-only here/)
      expect(fs.readFileSync(`${base}/repo/.git/index`)).toEqual(index)
    },
  )

  test('works at the top of a worktree and of a submodule', async () => {
    const base = scratch()
    repository(`${base}/repo`, { one: '1\n', '.gitignore': 'out\n' })
    git(`${base}/repo`, 'worktree', 'add', '-q', '../tree')
    repository(`${base}/outer`, { a: '' })
    git(`${base}/outer`, '-c', 'protocol.file.allow=always', 'submodule', 'add', `${base}/repo`, 'inner')
    for (const folder of ['tree', 'outer/inner'])
      expect((await (await boxed({ base, folder })).sh(LOOK)).text).toBe(' M one\none\nBegin\n')
  })

  test.each([
    ['remote.origin.url', 'https://me:canary@git.example/repo'],
    ['http.extraheader', 'Authorization: canary'],
  ])('does not show a credential in %s', async (key, value) => {
    const base = scratch()
    repository(`${base}/repo`, FILES)
    git(`${base}/repo`, 'config', key, value)
    const box = await boxed({ base, folder: 'repo/packages/a' })
    expect((await box.sh('grep -r canary ../../.git; git log --format=%s')).text).toBe('Begin\n')
  })

  test.each(['me', 'me/.config', 'me/dotfiles'])('does not show a repository at %s', async (top) => {
    const base = scratch()
    repository(`${base}/${top}`, { 'job/a': '', 'node_modules/x': 'canary' })
    homeAt(`${base}/me`)
    const box = await boxed({ base, folder: `${top}/job` })
    expect((await box.sh('ls -A ..')).text).toBe('job\n')
  })

  test('does not follow a .git file to a repository that is not its own', async () => {
    const base = scratch()
    repository(`${base}/other`, { a: '' })
    const box = await boxed({ base, files: { '.git': `gitdir: ${base}/other/.git\n` } })
    expect((await box.sh(`ls ${base}/other/.git`)).ok).toBe(false)
  })
})

describe('a wall is explained', () => {
  test.each([
    'touch test/t.txt',
    'echo > test/t.txt',
    'sh -c "echo > test/t.txt"',
    'mkdir test/t.txt',
    `node -e "fs.writeFileSync(path.resolve('test/t.txt'), '')" 2>&1 | tail -30`,
    `python3 -c "open('test/t.txt', 'w')"`,
  ])('after %s', async (command) => {
    const box = await boxed({ files: { 'test/a': '' }, readOnly: ['test'] })
    expect((await box.check(command)).text).toMatch(
      /\nNightdesk: test\/t\.txt is protected.*\/tmp.*unprotect/,
    )
  })

  test('outside the folder, and for want of a network, but not in output that merely has the words', async () => {
    const box = await boxed({ files: { log: 'curl: (6) Could not resolve host: packages.example\n' } })
    expect((await box.sh('touch ../a')).text).toMatch(/\.\.\/a is outside the folder.*\nThe command ended/)
    expect((await box.sh('cat log; false')).text).toMatch(/no network/)
    expect((await box.sh('cat log')).text).toBe(box.read('log'))
  })
})
