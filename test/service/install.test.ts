import fs from 'node:fs'
import path from 'node:path'
import { SaxesParser } from 'saxes'
import { expect, onTestFinished, test, vi } from 'vitest'
import { install, statusOf, uninstall } from '../../src/main/service/install.ts'
import { launchd } from '../../src/main/service/managers/launchd.ts'
import { taskScheduler } from '../../src/main/service/managers/task-scheduler.ts'
import { becomeService } from '../../src/main/service/presence.ts'
import { scratch } from '../support/scene.ts'
import { AWKWARD } from './installation.ts'

/** The text of each element with this name. Throws if the XML is not well formed. */
function textsOf(xml: string, name: string): string[] {
  const parser = new SaxesParser()
  const texts: string[] = []
  let text = ''
  parser.on('opentag', () => void (text = ''))
  parser.on('text', (more) => void (text += more))
  parser.on('closetag', (tag) => {
    if (tag.name === name) texts.push(text)
  })
  parser.write(xml).close()
  return texts
}

test('the launchd agent and the Windows task keep awkward paths whole', () => {
  expect(textsOf(launchd.content(AWKWARD).toString(), 'string')).toEqual(
    expect.arrayContaining(Object.values(AWKWARD)),
  )
  const windows = { ...AWKWARD, node: 'C:\\Program Files\\node.exe', launcher: 'C:\\R&D\\n.js', home: 'D:\\' }
  const task = new TextDecoder('utf-16le').decode(taskScheduler.content(windows))
  expect(textsOf(task, 'Arguments')).toEqual([
    '--headless "C:\\Program Files\\node.exe" "C:\\R&D\\n.js" service run --home "D:\\\\"',
  ])
})

/** A scratch user whose only programs are a `systemctl` and a `loginctl` that note their arguments. */
function machine(ending = '') {
  const root = scratch()
  const log = path.join(root, 'asked')
  for (const name of ['systemctl', 'loginctl'])
    fs.writeFileSync(path.join(root, name), `#!/bin/sh\necho ${name} "$@" >> ${log}\n${ending}`, {
      mode: 0o755,
    })
  for (const name of ['PATH', 'HOME', 'XDG_CONFIG_HOME']) vi.stubEnv(name, root)
  vi.stubEnv('ANTHROPIC_API_KEY', 'dummy-key-0123456789')
  onTestFinished(() => void vi.unstubAllEnvs())
  return { home: root, asked: () => fs.readFileSync(log, 'utf8').replaceAll(/nightdesk-\w+/g, 'NAME') }
}

test.runIf(process.platform === 'linux')('install starts a unit with no secret in it', async () => {
  const { home, asked } = machine()
  onTestFinished(becomeService(home))
  const { installed, file } = await install(home)
  expect(installed).toBe(true)
  expect(fs.readFileSync(file, 'utf8')).not.toContain('dummy-key')
  expect(asked()).toMatch(/daemon-reload\n.*enable NAME.service\n.*restart NAME.service\n.*enable-linger/)

  expect(await uninstall(home)).toMatchObject({ installed: false })
  expect(asked()).toContain('disable --now NAME.service')
})

test.runIf(process.platform === 'linux')('with no user systemd it says so, and leaves nothing', async () => {
  const { home } = machine('echo "Failed to connect to bus" >&2; exit 1')
  await expect(install(home)).rejects.toThrow(/No systemd.*Failed to connect to bus.*service run/)
  expect(statusOf(home).installed).toBe(false)
})
