import fs from 'node:fs'
import { expect, test } from 'vitest'
import { guestScene } from './guest.ts'

test('the command line and an export name the agent, and show only what it was sent', async () => {
  const s = await guestScene({ program: 'await ask({ messages: [user("A title?")] }); await work()' })
  const { run, agent } = await s.run()
  expect(agent).toBe('command')
  for (const args of [['runs'], ['show', run], ['report']])
    expect((await s.cli(...args)).stdout).toContain('Command agent')
  await s.cli('export', run, '--html', 'run.html')
  const page = fs.readFileSync(`${s.root}/run.html`, 'utf8')
  expect(page).toMatch(/Command agent[^]*A title\?[^]*Step 1 · side conversation/)
  expect(page).not.toContain('The instructions')
})
