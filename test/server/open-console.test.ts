import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'

function scratch() {
  const folder = fs.mkdtempSync(path.join(tmpdir(), 'nightdesk-open-'))
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }))
  return folder
}

/** Starts the command, asks the console that it serves for the Desk, and interrupts it. */
async function visit(args, env = {}) {
  const child = spawn(process.execPath, ['bin/nightdesk.js', '--json', ...args], {
    env: { ...process.env, NIGHTDESK_HOME: scratch(), DISPLAY: '', WAYLAND_DISPLAY: '', ...env },
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  const stderr = text(child.stderr)
  const [line] = await once(createInterface(child.stdout), 'line')
  const url = new URL(JSON.parse(line).url)
  const response = await fetch(new URL('/api/desk', url), {
    method: 'POST',
    headers: { authorization: `Bearer ${url.searchParams.get('token')}` },
    body: '{}',
  })
  expect(await response.json()).toMatchObject({ ok: true, value: { runs: [] } })
  child.kill('SIGINT')
  const [code] = await once(child, 'exit')
  return { code, stderr: await stderr }
}

test('serve prints its address and closes cleanly when interrupted', async () => {
  expect(await visit(['serve'])).toEqual({ code: 0, stderr: '' })
})

test.runIf(process.platform === 'linux')('says so and serves when there is no display', async () => {
  expect((await visit([])).stderr).toContain('There is no display')
})

test('says so and serves when there is no Electron binary', async () => {
  const { stderr } = await visit([], { DISPLAY: 'unused', ELECTRON_OVERRIDE_DIST_PATH: scratch() })
  expect(stderr).toContain('There is no Electron binary')
})

test.runIf(process.platform === 'linux')('says so and serves when Electron cannot start', async () => {
  const folder = scratch()
  fs.writeFileSync(path.join(folder, 'electron'), '#!/bin/sh\necho chatter\nexit 127\n', { mode: 0o755 })
  const { stderr } = await visit([], { DISPLAY: 'unused', ELECTRON_OVERRIDE_DIST_PATH: folder })
  expect(stderr).toContain('Electron could not start (exit code 127)')
})
