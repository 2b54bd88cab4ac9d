import { expect, onTestFinished, test, vi } from 'vitest'
import { homeFolder } from '../../src/main/config/home.ts'
import { folderWith } from '../workspace/folder.ts'

test.each([
  ['linux', {}, '.local/share/nightdesk'],
  ['linux', { XDG_DATA_HOME: '~/data' }, 'data/nightdesk'],
  ['linux', { XDG_DATA_HOME: 'relative' }, '.local/share/nightdesk'],
  ['darwin', { XDG_DATA_HOME: '~/data' }, 'Library/Application Support/Nightdesk'],
  ['win32', {}, 'AppData/Local/Nightdesk'],
  ['win32', { LOCALAPPDATA: '~/local' }, 'local/Nightdesk'],
])('on %s with %j the data folder is ~/%s', (platform, variables: Record<string, string>, expected) => {
  const { at } = folderWith({})
  const real = process.platform
  onTestFinished(() => {
    vi.unstubAllEnvs()
    Object.defineProperty(process, 'platform', { value: real })
  })
  const env = {
    HOME: '~',
    USERPROFILE: '~',
    NIGHTDESK_HOME: '',
    XDG_DATA_HOME: '',
    LOCALAPPDATA: '',
    ...variables,
  }
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value.replace('~', at('user')))
  Object.defineProperty(process, 'platform', { value: platform })
  expect(homeFolder()).toBe(at(`user/${expected}`))
})
