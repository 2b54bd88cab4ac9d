// What `service install` writes, read by the programs that have to accept it.
import { execFileSync, spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { launchd } from '../../src/main/service/managers/launchd.ts'
import { posixCommand } from '../../src/main/service/managers/manager.ts'
import { systemd } from '../../src/main/service/managers/systemd.ts'
import { AWKWARD } from '../service/installation.ts'
import { scratch } from '../support/scene.ts'

test.runIf(process.platform === 'linux')('systemd finds nothing wrong with the unit', () => {
  const root = scratch()
  const unit = join(root, `${AWKWARD.name}.service`)
  writeFileSync(unit, systemd.content(AWKWARD))
  const { status, stdout, stderr } = spawnSync('systemd-analyze', ['--user', 'verify', unit], {
    env: { PATH: process.env.PATH, HOME: root, XDG_RUNTIME_DIR: root },
    encoding: 'utf8',
  })
  expect({ status, complaints: stdout + stderr }).toEqual({ status: 0, complaints: '' })
})

test("Python's plistlib reads the agent", () => {
  const script = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))'
  const read = execFileSync('python3', ['-c', script], { input: launchd.content(AWKWARD), encoding: 'utf8' })
  expect(JSON.parse(read)).toMatchObject({
    Label: AWKWARD.name,
    ProgramArguments: posixCommand(AWKWARD),
    EnvironmentVariables: { NIGHTDESK_HOME: AWKWARD.home, PATH: AWKWARD.path },
    KeepAlive: true,
    AbandonProcessGroup: true,
  })
})

test('when its Node has moved, the command uses the one on the PATH', () => {
  const launcher = join(scratch(), 'launcher.js')
  writeFileSync(launcher, 'console.log(process.argv.slice(2).join())')
  const [program, ...args] = posixCommand({ ...AWKWARD, launcher })
  expect(execFileSync(program, args, { encoding: 'utf8' })).toBe('service,run\n')
})
