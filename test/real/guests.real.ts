// Codex CLI and opencode as `command` guests, configured as the manual says. They run only inside the sandbox.
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { PRICE } from '../support/api.ts'
import { startResponses } from '../support/responses.ts'
import { KEY, OFFICE_KEY, call, say, scene } from '../support/scene.ts'
import { installFromNpm } from './install.ts'

const CODEX = [
  'codex exec --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox -m "$NIGHTDESK_MODEL"',
  '-c web_search=disabled -c features.plugins=false -c analytics.enabled=false -c model_provider=gateway',
  `-c "model_providers.gateway={name='gateway', base_url='$OPENAI_BASE_URL', env_key='OPENAI_API_KEY'}"`,
  '"$NIGHTDESK_PROMPT"',
].join(' ')

const OPENCODE = {
  agent: { command: 'opencode run -m "anthropic/$NIGHTDESK_MODEL" "$NIGHTDESK_PROMPT"' },
  commands: {
    env: {
      npm_config_offline: 'true',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        permission: 'allow',
        provider: {
          anthropic: {
            options: { baseURL: '{env:ANTHROPIC_BASE_URL}/v1' },
            models: { '{env:NIGHTDESK_MODEL}': {} },
          },
        },
      }),
    },
  },
}

const onPath = (programs) => ({ PATH: `${programs}${path.delimiter}${process.env.PATH}` })

const AGENTS = {
  async 'Codex CLI, on Responses'(script, task) {
    const programs = await installFromNpm('@openai/codex@0.177.4')
    const api = await startResponses(script((cmd) => call('exec_command', { cmd })))
    const s = await scene({
      files: { 'stock.txt': 'hake\n' },
      task: { agent: { command: CODEX }, provider: 'office', model: 'gpt-5.5', price: PRICE, ...task },
      settings: { providers: { office: { api: 'openai', url: api.url, key: '${OFFICE_KEY}' } } },
      env: { OFFICE_KEY, ...onPath(programs) },
    })
    return { ...s, api }
  },
  async 'opencode, on Messages'(script, task) {
    const programs = await installFromNpm('opencode-ai@1.19.5')
    const replies = script((command) => call('bash', { command, description: 'Work' }))
    let n = 0
    return scene({
      files: { 'stock.txt': 'hake\n' },
      task: { ...OPENCODE, ...task },
      // It writes its titles with this, and the stand-in has one price for all.
      settings: { prices: { 'claude-haiku-5-5': PRICE } },
      script: ({ body }) => (body.tools ? replies({ n: ++n }) : say('A title')),
      env: onPath(programs),
    })
  },
}

describe.each(Object.entries(AGENTS))('%s', (_name, open) => {
  async function run(script, task = {}) {
    const s = await open(script, task)
    const { summary, stderr } = await s.cli('run', s.taskFile, '--json')
    expect(stderr).toBe('')
    return { s, summary }
  }

  test('mends a failed check, is billed exactly, never holds the key, and is undone', async () => {
    const { s, summary } = await run(
      (shell) =>
        ({ n }) =>
          [
            shell('cat stock.txt; ls ~; env'),
            say('Done.'),
            shell('echo cod >> stock.txt'),
            say('Added cod.'),
          ][n - 1],
      { done_when: [{ command: 'grep cod stock.txt' }] },
    )
    expect(summary, summary.detail).toMatchObject({
      reason: 'verified',
      answer: 'Added cod.',
      tokens: s.api.tokens,
      flags: [],
    })
    expect(summary.usd).toBeCloseTo(s.api.usd, 6)
    expect(s.api.turns.at(-1).raw).toContain('This does not hold')
    const { stdout: log } = await s.cli('log', summary.run)
    expect(log).toMatch(/call\.finished.*hake.*_API_KEY/)
    for (const key of [KEY, OFFICE_KEY])
      expect(log + s.api.turns.map(({ raw }) => raw).join()).not.toContain(key)
    await s.cli('undo', summary.run)
    expect([fs.readdirSync(s.folder), s.read('stock.txt')]).toEqual([['stock.txt'], 'hake\n'])
  })

  test('is halted at its cap', async () => {
    const { s, summary } = await run(
      (shell) =>
        ({ n }) => ({ ...shell(`echo ${n} > ${n}.txt`), outputTokens: 3000 }),
      { limits: { usd: 0.4 } },
    )
    expect(summary.reason, summary.detail).toBe('spend_limit')
    console.log(`Billed $${s.api.usd.toFixed(3)} of $0.40, in ${summary.steps} steps.`)
    expect(s.api.usd).toBeLessThanOrEqual(0.4)
    expect(s.api.usd).toBeGreaterThan(0.25)
  })

  test('is halted for repeating', async () => {
    const { summary } = await run((shell) => () => shell('cat stock.txt'), { limits: { steps: 8 } })
    expect(summary.reason, summary.detail).toBe('repeating')
  })
})
