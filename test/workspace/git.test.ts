import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Git } from '../../src/main/workspace/git.ts'

test.each(['folder/bin', 'link'])(
  'a git that was left in the folder is not run through %s',
  async (entry) => {
    const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'nightdesk-test-')))
    onTestFinished(() => {
      vi.unstubAllEnvs()
      fs.rmSync(root, { recursive: true })
    })
    const folder = path.join(root, 'folder')
    fs.mkdirSync(path.join(folder, 'bin'), { recursive: true })
    fs.writeFileSync(path.join(folder, 'bin/git'), '#!/bin/sh\necho planted\n', { mode: 0o755 })
    fs.symlinkSync(path.join(folder, 'bin'), path.join(root, 'link'))
    vi.stubEnv('PATH', [path.join(root, entry), process.env.PATH].join(path.delimiter))
    expect(await new Git(folder).line('version')).toMatch(/^git version/)
  },
)
