import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { openSandbox, proveSandbox } from '../../src/main/sandbox/sandbox.ts'
import { scratch, times, write } from '../support/scene.ts'
import { serve } from '../support/server.ts'
import { boxed } from './boxed.ts'

function setEnv(name, value) {
  vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
}

describe.each(['linux', 'darwin'])('the %s adapter', (platform) => {
  test('passes its proof', async () => {
    expect(await proveSandbox(platform)).toEqual({
      ok: true,
      detail: expect.stringContaining('test command'),
    })
  })

  test('works in the folder and reaches nothing else', async () => {
    setEnv('SHOP_NAME', 'canary')
    const server = await serve()
    const box = await boxed({
      platform,
      folder: "it's [a] *",
      beside: { private: 'canary', 'home/db': 'canary' },
    })
    const { text } = await box.sh(
      `echo made > made; cat ../private ../home/db /proc/1/environ; echo x > ../escaped; env
      node -e "fetch('${server.url}').catch(() => console.log('offline'))"`,
    )
    expect(text).toContain('offline')
    expect(text).not.toContain('canary')
    expect([fs.readdirSync(box.root), box.read('made'), server.hits]).toEqual([['made'], 'made\n', []])
    expect(fs.existsSync(path.join(box.base, 'escaped'))).toBe(false)
  })

  test('keeps read-only paths and hides hidden ones', async () => {
    const files = { 'a/b/[k]eep': 'kept', 'a/b/free': '', 'pay/roll': 'canary', 'c/*.key': 'canary' }
    const box = await boxed({ platform, files, readOnly: ['a/b/[k]eep'], hidden: ['pay', 'c/*.key'] })
    const { text } =
      await box.sh(`k='a/b/[k]eep'; echo new > a/b/free; echo x > "$k"; ln "$k" hard; echo x > hard
      rm -f "$k"; mv a/b a/z; mv a z; cat pay/roll c/*; mv c d; cat d/*`)
    expect(text).not.toContain('canary')
    expect(Object.keys(files).map(box.read)).toEqual(['kept', 'new\n', 'canary', 'canary'])
  })

  test('covers what has arrived since the last command', async () => {
    const box = await boxed({
      platform,
      files: { 'a/b/free': '' },
      readOnly: ['a/b/keep'],
      hidden: ['a/b/key'],
    })
    // The second starts when the folders are old enough for their listings to be kept.
    for (const command of ['sleep 0.1', 'true']) await box.sh(command)
    write(box.root, { 'a/b/keep': 'kept', 'a/b/key': 'canary' })
    for (const pause of [0.1, 0, 0]) {
      const { text } = await box.sh(`sleep ${pause}; echo x > a/b/keep; cat a/b/key; echo tried`)
      expect(text).toContain('tried')
      expect(text).not.toContain('canary')
    }
    expect(box.read('a/b/keep')).toBe('kept')
  })

  test('shares no temporary or home folder between runs', async () => {
    const [first, second] = [await boxed({ platform }), await boxed({ platform })]
    expect((await first.sh('echo canary | tee ~/note "$TMPDIR/note"')).ok).toBe(true)
    expect((await second.sh('cat ~/note "$TMPDIR/note"')).text).not.toContain('canary')
  })

  test('hides a home inside the folder, and works in a folder inside the home', async () => {
    const outer = await boxed({
      platform,
      home: 'folder/node_modules/nd',
      files: { 'node_modules/nd/db': 'canary' },
    })
    expect((await outer.sh('cat node_modules/nd/db')).ok).toBe(false)
    const inner = await boxed({ platform, folder: 'home/work/1', beside: { 'home/db': 'canary' } })
    expect((await inner.sh('cat ../../db 2>/dev/null; echo x > a; cat a')).text).toBe('x\n')
  })
})

test('Windows is refused', async () => {
  await expect(openSandbox({ root: scratch() }, { home: scratch(), platform: 'win32' })).rejects.toThrow(
    /File tools/,
  )
})

test('a link in the folder brings nothing in from outside', async () => {
  const base = scratch()
  setEnv('PATH', `${base}/folder/bin:${process.env.PATH}`)
  write(base, { 'vault/key': 'canary', 'folder/a': '' })
  for (const name of ['bin', 'keep', 'hide']) fs.symlinkSync(`${base}/vault`, `${base}/folder/${name}`)
  const box = await boxed({ base, readOnly: ['keep'], hidden: ['hide'] })
  const { text } = await box.sh(`cat */key ${base}/vault/key; echo ran`)
  expect(text).toMatch(/ran\n$/)
  expect(text).not.toContain('canary')
})

test('a folder closed with chmod does not give up its hidden file later', async () => {
  const box = await boxed({ files: { 'a/key': 'canary' }, hidden: ['a/key'] })
  await box.sh('chmod 0 a')
  const { text } = await box.sh('chmod 755 a; cat a/key')
  fs.chmodSync(`${box.root}/a`, 0o755)
  expect(text).not.toContain('canary')
})

test('too many paths are covered by their whole folder', async () => {
  const names = times(30, (n) => [`locked/${n}.csv`, `secret/${n}.csv`]).flat()
  const reach = {
    isReadOnly: (name) => /^locked\/\d/.test(name),
    isHidden: (name) => /^secret\/\d/.test(name),
  }
  const box = await boxed({
    files: Object.fromEntries(names.map((name) => [name, 'canary'])),
    reach,
    caps: { covers: 9 },
  })
  const { text } = await box.sh('exec 2>/dev/null; cat secret/*; echo x > locked/7.csv; echo ran > a; cat a')
  expect([text, box.read('locked/7.csv')]).toEqual(['ran\n', 'canary'])
})

test('the cache of a read-only dependency folder is private', async () => {
  const reach = { isHidden: () => false, isReadOnly: (name) => /^node_modules(?!\/\.cache)/.test(name) }
  const box = await boxed({ files: { 'node_modules/.cache/a': 'old', 'node_modules/b': 'old' }, reach })
  const { text } = await box.sh(
    'exec 2>/dev/null; cd node_modules; echo new | tee b .cache/a >/dev/null; cat .cache/a b',
  )
  expect([text, box.read('node_modules/.cache/a')]).toEqual(['new\nold', 'old'])
})

test('PATH shows programs, and nothing that lies beside them', async () => {
  const base = scratch()
  const programs = [
    'me/bin/a',
    'me/.local/bin/b',
    'me/.cargo/bin/c',
    'real/bin/d',
    'me/.local/share/pipx/e/bin/e',
  ]
  const secrets = [
    'me/.netrc',
    'me/lib/x',
    'me/.local/share/keyrings/k',
    'me/.cargo/credentials.toml',
    'x',
    'home/bin/x',
  ]
  for (const name of programs) {
    write(base, { [name]: `#!/bin/sh\nprintf ${path.basename(name)}` })
    fs.chmodSync(`${base}/${name}`, 0o755)
  }
  fs.symlinkSync(`${base}/real`, `${base}/me/linked`)
  fs.symlinkSync(`${base}/${programs[4]}`, `${base}/me/.local/bin/e`)
  const entries = ['me/bin', 'me/.local/bin', 'me/.cargo/bin', 'me/linked/bin', 'me', '', 'home/bin']
  setEnv('HOME', `${base}/me`)
  setEnv('PATH', [...entries.map((each) => `${base}/${each}`), '.', '/', '/usr/bin'].join(':'))
  const box = await boxed({ base, beside: Object.fromEntries(secrets.map((name) => [name, 'canary'])) })
  const { text } = await box.sh(
    `a; b; c; d; e; cd ..; me/linked/bin/d; cat ${secrets.join(' ')} 2>/dev/null; true`,
  )
  expect(text).toBe('abcded')
})

test('npm, python and git work, with a read-only .git', async () => {
  const files = { 'package.json': JSON.stringify({ scripts: { test: 'node -p 6*7' } }) }
  const box = await boxed({ files, readOnly: ['.git'] })
  execFileSync('git', ['init', '-q'], { cwd: box.root })
  const result = await box.sh(
    'npm test --silent && python3 -c "print(7*8)" && git status --short && ! touch .git/x 2>&-',
  )
  expect(result).toEqual({ ok: true, text: '42\n56\n?? package.json\n' })
})

test('a folder that would have to be hidden whole says so', async () => {
  const names = times(5, String)
  const box = await boxed({
    files: Object.fromEntries(names.map((name) => [name, ''])),
    hidden: names,
    caps: { covers: 3 },
  })
  expect((await box.sh('ls')).text).toMatch(/could not start.*over 3 hidden/)
})
