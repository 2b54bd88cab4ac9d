import { execFileSync } from 'node:child_process'
import path from 'node:path'
import { expect } from 'vitest'
import { SDK_PACKAGE, SDK_VERSION } from '../../src/main/guests/sdk/install.ts'
import { scene } from '../support/scene.ts'
import { cached } from './install.ts'

const installSdk = () =>
  cached(`claude-agent-sdk-${SDK_VERSION}`, async (staging) => {
    const what = ['--ignore-scripts', '--no-audit', '--no-fund', `${SDK_PACKAGE}@${SDK_VERSION}`]
    execFileSync('npm', ['install', '--prefix', staging, ...what])
  })

/** A scene whose command line finds the real SDK. */
export async function sdkScene({ task = {}, env = {}, ...options }) {
  const NODE_PATH = path.join(await installSdk(), 'node_modules')
  const s = await scene({
    ...options,
    task: { agent: 'claude-agent-sdk', ...task },
    env: { NODE_PATH, ...env },
  })
  async function finish(...args) {
    const { summary, stderr } = await s.cli(...args, '--json')
    expect(s.api.rejected).toEqual([])
    expect(summary?.reason ?? stderr).toMatch(/^[a-z_]+$/)
    return summary
  }
  return {
    ...s,
    run: () => finish('run', s.taskFile),
    resume: (run, ...flags) => finish('resume', run, ...flags),
    /** All that the model was sent in its request number n. */
    sent: (n) => s.api.turns[n - 1].raw,
    calls: (run) => s.events(run).filter(({ type }) => type === 'call.finished'),
  }
}
