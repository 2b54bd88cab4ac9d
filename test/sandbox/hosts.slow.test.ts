import { createHash } from 'node:crypto'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { serveConsole } from '../../src/main/server/server.ts'
import { call, say, scene, times } from '../support/scene.ts'
import { serve } from '../support/server.ts'
import { boxed } from './boxed.ts'

const hostOf = ({ url }) => new URL(url).host
const sh = (command) => call('run_command', { command })
const SHELL = { allow: ['run_command'] }
/** Through the proxy, although the address is the loopback's. */
const PROXIED = "curl -s --noproxy ''"

describe.each(['linux', 'darwin'])('with the %s adapter', (platform) => {
  test('a listed server is reached by every way, and another by none', async () => {
    const [listed, other] = [await serve(() => ({ body: 'package ' })), await serve()]
    const box = await boxed({ platform, hosts: [hostOf(listed)] })
    const ways = (url) => `curl -sf ${url}; ${PROXIED} -f ${url}; ${PROXIED} -fp ${url}; true`
    expect((await box.check(ways(listed.url))).text).toBe('package package package ')
    expect((await box.sh(ways(other.url))).text).toBe(
      `Nightdesk: ${hostOf(other)} was refused. To allow it, the operator can add ${hostOf(other)} to commands.hosts.`,
    )
    expect([other.hits, (await box.sh('true')).text]).toEqual([[], ''])
  })

  test('the authorities can be read and not changed, and are nothing that a run must clear away', async () => {
    const box = await boxed({ platform, hosts: ['packages.test'] })
    const { text } = await box.sh(
      'head -1 "$SSL_CERT_FILE"; test -w "$SSL_CERT_FILE" || echo "$SSL_CERT_FILE"',
    )
    expect(text).toContain(`-----BEGIN CERTIFICATE-----\n${box.base}/home/work/authorities/`)
  })
})

test('a wildcard does not reach the loopback, by a name or by any spelling of its address', async () => {
  const server = await serve()
  const { port } = new URL(server.url)
  const box = await boxed({ hosts: [`*:${port}`] })
  for (const host of ['localhost', '127.1', '2130706433', '0x7f.0.0.01', '[::ffff:127.0.0.1]', '0.0.0.0']) {
    const request = `CONNECT ${host}:${port} HTTP/1.1\\r\\n\\r\\nGET / HTTP/1.0\\r\\n\\r\\n`
    const { text } = await box.sh(
      `exec 3<>/dev/tcp/127.0.0.1/\${HTTP_PROXY##*:}; printf '${request}' >&3; cat <&3`,
    )
    expect(text).toMatch(/^HTTP\/1.1 403[^]*public address/)
  }
  expect(server.hits).toEqual([])
})

test("bodies and headers pass whole, under the address's own host, and a redirect is judged anew", async () => {
  const other = await serve()
  const server = await serve(({ url, body }) =>
    url === '/away'
      ? { status: 302, headers: { location: other.url } }
      : { headers: { 'set-cookie': ['a=1', 'b=2'] }, body },
  )
  const big = 'some text\n'.repeat(500_000)
  const box = await boxed({ hosts: [hostOf(server)], files: { big } })
  const sum = createHash('sha256').update(big).digest('hex')
  for (const way of ['curl -s', `${PROXIED} -p`, PROXIED, `${PROXIED} -H 'Transfer-Encoding: chunked'`])
    expect((await box.sh(`${way} --data-binary @big ${server.url} | sha256sum`)).text).toContain(sum)
  expect((await box.sh(`${PROXIED} -i -H 'Host: other.test' ${server.url}`)).text).toMatch(
    /a=1\s+set-cookie: b=2/,
  )
  expect(server.hits.at(-1).headers.host).toBe(hostOf(server))
  expect((await box.sh(`${PROXIED} -L ${server.url}/away`)).text).toContain(`${hostOf(other)} was refused`)
  expect(other.hits).toEqual([])
})

test('a listed server that is down, or breaks off, is a failure with a cause', async () => {
  const [down, broken] = [
    await serve(),
    await serve((_hit, response) => void response.write('half', () => response.destroy())),
  ]
  down.close()
  const box = await boxed({ hosts: [down, broken].map(hostOf) })
  for (const way of ['curl -s', PROXIED, `${PROXIED} -p`]) {
    expect((await box.sh(`${way} ${down.url}`)).text).toMatch(
      /is allowed, but could not be reached: ECONNREFUSED/,
    )
    expect((await box.sh(`${way} ${broken.url}`)).ok).toBe(false)
  }
})

test('a refused host is told and flagged, halts nothing, and can be allowed for the resume', async () => {
  const server = await serve(() => ({ body: 'a package' }))
  const get = `${PROXIED} -f ${server.url}`
  const s = await scene({
    task: { permissions: SHELL, done_when: [{ command: `${get} > /dev/null` }] },
    script: [
      ...times(4, (n) => sh(`${get} || echo ${n}`)),
      call('report_blocked', { why: `${server.url} is closed` }),
      say(),
    ],
  })
  const { run, reason, flags } = await s.run()
  const remedy = `add ${hostOf(server)} to commands.hosts`
  expect([reason, flags]).toMatchObject([
    'blocked',
    [{ kind: 'host_refused', text: expect.stringContaining(remedy) }],
  ])
  expect(s.resultsOf(4)[0].text).toContain(remedy)
  expect((await s.call('obstacles', { run })).remedies).toEqual([remedy])

  await s.call('allow', {
    run,
    remedies: [remedy],
    binding: (await s.call('previewReload', { run })).binding,
  })
  expect((await s.cli('resume', run, '--reload', '--json')).summary).toMatchObject({
    reason: 'verified',
    flags: [],
  })
  const asked = s.events(run).filter(({ type }) => type === 'host.asked')
  expect(asked.map(({ refused }) => refused)).toEqual(['unlisted', undefined])
})

test('set-up and MCP servers go the same way, and a server that cannot start names its host', async () => {
  const [listed, other] = [await serve(), await serve()]
  const commands = {
    hosts: [hostOf(listed)],
    setup: [`curl -sf ${listed.url}`, `${PROXIED} -f ${other.url}`],
  }
  const s = await scene({ task: { commands } })
  const { run, detail } = await s.run()
  expect(detail).toContain(`add ${hostOf(other)} to commands.hosts`)
  expect(s.events(run).filter(({ type }) => type === 'host.asked')).toHaveLength(2)

  const mcpServers = { stock: { command: 'sh', args: ['-c', `${PROXIED} -f ${other.url}`] } }
  await expect((await scene({ task: { mcpServers } })).start()).rejects.toThrow(
    `${hostOf(other)} was refused`,
  )
})

test('a command that can reach the console cannot use it', async () => {
  const answer = vi.fn()
  const { url, close } = await serveConsole({ call: answer, subscribe: () => () => {} })
  onTestFinished(close)
  const box = await boxed({ hosts: [hostOf({ url })] })
  expect((await box.sh(`curl -s -d '{}' ${new URL(url).origin}/api/approvals`)).text).toContain(
    'access token',
  )
  expect(answer).not.toHaveBeenCalled()
})

test("a command that looks for an unlisted server of the machine's is told why it finds none", async () => {
  const server = await serve()
  const box = await boxed({ hosts: [] })
  expect((await box.sh(`curl -sS ${server.url}`)).text).toContain('localhost:PORT to commands.hosts')
})

test("with no hosts, the one that Node's fetch wanted is named with its key", async () => {
  const box = await boxed({ hosts: [] })
  const { text } = await box.sh(`node -e "fetch('http://packages.test/')"`)
  expect(text).toContain('add packages.test to commands.hosts')
})

test('an approval says that what a command sends is not undone', async () => {
  const task = { permissions: { ask: ['run_command'] }, commands: { hosts: ['packages.test'] } }
  const s = await scene({ task, script: [sh('true')] })
  await s.start()
  expect((await s.approval()).preview.irreversible).toContain('sends to packages.test cannot be taken back')
})
