import os from 'node:os'
import { afterEach, expect, test, vi } from 'vitest'
import { check } from '../../src/main/config/problems.ts'
import { secretsOf, withoutLiteralSecrets } from '../../src/main/config/variables.ts'
import { serversPasted } from '../../src/renderer/new-run/pasted-servers.ts'
import { mcpServerSchema } from '../../src/shared/task/mcp-servers.ts'
import { resolvedTaskSchema } from '../../src/shared/task/task.ts'

const url = 'https://tools.example/mcp'
const taskWith = (a) => resolvedTaskSchema.parse({ name: 'a', folder: '.', prompt: 'Go.', mcpServers: { a } })

afterEach(() => vi.unstubAllEnvs())

test.each([
  [
    { url, type: 'streamableHttp', timeout: 60, disabled: false, autoApprove: ['a'], alwaysAllow: ['b'] },
    { url, type: 'http', timeout: '60s', autoApprove: ['a', 'b'] },
  ],
  [
    {
      httpUrl: url,
      timeout: 600_000,
      trust: true,
      includeTools: [],
      headers: { A: 'Bearer $MY_TOKEN', B: '$ECRET' },
    },
    {
      url,
      type: 'http',
      timeout: '600000ms',
      autoApprove: ['*'],
      includeTools: [],
      headers: { A: 'Bearer ${MY_TOKEN}', B: '$ECRET' },
    },
  ],
  [
    {
      serverUrl: url,
      transportType: 'sse',
      disabledTools: ['wipe'],
      enabled: false,
      oauth: { clientSecret: 'x' },
    },
    { url, type: 'sse', excludeTools: ['wipe'], disabled: true },
  ],
  [
    {
      command: 'node',
      args: ['${userHome}/a.js'],
      env: { A: '${env:B}' },
      cwd: '${workspaceFolder}',
      gallery: true,
    },
    { command: 'node', args: ['${HOME}/a.js'], env: { A: '${B}' }, cwd: '${workspaceFolder}' },
  ],
  [
    { command: 'npx -y stock', timeout: 3600 },
    { command: 'npx', args: ['-y', 'stock'], timeout: '3600s' },
  ],
  [
    { command: '/My Tools/stock', timeout: 2000 },
    { command: '/My Tools/stock', timeout: '2000ms' },
  ],
])('%j is read, and reads the same from the log', (written, meant) => {
  const read = mcpServerSchema.parse(written)
  expect(read).toStrictEqual({ args: [], env: {}, headers: {}, sandbox: true, ...meant })
  expect(mcpServerSchema.parse(read)).toStrictEqual(read)
})

test.each([
  [{ command: 'a', envFile: '.env' }, /list the variables under env/],
  [{ url, type: 'ws' }, /must be stdio, http or sse/],
  [{ url, timeout: 0 }, /number above 0/],
  [{ url, disable: true }, /did you mean disabled/],
  [{ command: 'a', serverUrl: url }, /not both/],
])('%j is refused', (written, why) => {
  expect(check(mcpServerSchema, written).problems[0].message).toMatch(why)
})

test.each([
  `{ "theme": "dark", "mcpServers": { "a": { "url": "${url}" } } }`,
  `{ // Mine\n "inputs": [], "servers": { /* one */ "a": { "url": "${url}", }, } }`,
  `{ "mcp": { "servers": { "a": { "url": "${url}" } } } }`,
  `"a": { "url": "${url}" },`,
])('the server is found in %j', (pasted) => {
  expect(serversPasted(pasted)).toEqual({ a: { url } })
})

test('variables that say who or where are no secrets, and any other is', () => {
  const variables = {
    HOME: '/nowhere/ann',
    USER: 'annabel',
    DATA: `${os.tmpdir()}/new.db`,
    COLOUR: '/q8Zr/hunter22',
  }
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value)
  const args = Object.keys(variables).map((name) => `\${${name}}/x`)
  expect(secretsOf(taskWith({ command: 'a', args }))).toEqual(['/q8Zr/hunter22'])
})

const OPAQUE = 'q7Lm2Xv9Rt4Bn8Kc1Zd5Wf'

test.each([
  [{ args: ['--api-key', 'hunter22'] }, 'hunter22'],
  [{ args: ['--access-token=hunter22'] }, 'hunter22'],
  [{ args: ['-e', 'DB_PASSWORD=hunter22'] }, 'hunter22'],
  [{ args: ['--header', 'Authorization: Bearer hunter22'] }, 'hunter22'],
  [{ args: ['postgresql://ann:hunter22@db.example/shop'] }, 'hunter22'],
  [{ args: [`\${UNSET_ONE:-${OPAQUE}}`] }, OPAQUE],
  [{ env: { OPTIONS: '{"Authorization": "Bearer hunter22"}' } }, 'hunter22'],
  [{ env: { NOTION: `ntn_${OPAQUE}` } }, `ntn_${OPAQUE}`],
  [{ command: undefined, url: `${url}?key=hunter22&page=2` }, 'hunter22'],
  [{ command: undefined, url: `${url}/s/${OPAQUE}/sse` }, OPAQUE],
])('the secret in %j is redacted and not logged', (entry, secret) => {
  const task = taskWith({ command: 'a', ...entry })
  const logged = withoutLiteralSecrets(task)
  expect(secretsOf(task)).toEqual([secret])
  expect(JSON.stringify(logged)).toBe(JSON.stringify(task).replace(secret, '[REDACTED:header]'))
  expect(withoutLiteralSecrets(logged)).toEqual(logged)
})

test('ordinary arguments are logged as they are', () => {
  const args =
    '-y @modelcontextprotocol/server-filesystem@2026.8.31 --max-tokens 4000 --key ./key.pem --auth-mode none --token ${UNSET_ONE} --token=${UNSET_ONE} -e GITHUB_TOKEN image'
  const task = taskWith({ command: 'npx', args: args.split(' '), env: { A: 'Bearer ${UNSET_ONE}' } })
  expect([secretsOf(task), withoutLiteralSecrets(task)]).toEqual([[], task])
})

test("a README's example is read with its fence", () => {
  const servers = { a: { command: 'node' } }
  expect(serversPasted(`\`\`\`json\n${JSON.stringify({ mcpServers: servers })}\n\`\`\`\n`)).toEqual(servers)
})
