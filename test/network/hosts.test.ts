import { expect, test, vi } from 'vitest'
import { wayTo } from '../../src/main/network/host-gate.ts'
import { isPublic } from '../../src/main/network/public-address.ts'
import { HostLog } from '../../src/main/runs/host-log.ts'
import { endpointOf, hostEntriesOf, hostEntrySchema } from '../../src/shared/task/hosts.ts'

test.each([
  [' Packages.TEST. ', 'packages.test'],
  ['*.packages.test:8443', '*.packages.test:8443'],
  ['https://packages.test/simple/?a=b', 'packages.test'],
  ['sparse+https://packages.test:443/', 'packages.test:443'],
  ['bücher.test', 'xn--bcher-kva.test'],
  ['0x7f.1:4873', '127.0.0.1:4873'],
  ['0:0::1', '[::1]'],
  ['[::1]:4873', '[::1]:4873'],
  ['*', '*'],
])('the entry %s is read as %s', (written, read) => {
  expect(hostEntrySchema.parse(written)).toBe(read)
  expect(hostEntrySchema.parse(read)).toBe(read)
})

test.each([
  ['https://ann:secret@packages.test', 'password'],
  ['ssh://packages.test', 'only over HTTP'],
  ['10.0.0.0/8', 'range'],
  ['packages.test:70000', 'port'],
  ['${MIRROR}', 'variable'],
  ...['a.test, b.test', 'a*.test', '10.0.*', '*.0.0.1', '.a.test', 'a.test:', 'a.test:http'].map((one) => [
    one,
    'one host',
  ]),
])('the entry %s is refused', (written, cause) => {
  expect(hostEntrySchema.safeParse(written).error.issues[0].message).toContain(cause)
})

// These addresses are only judged. Nothing here connects.
const [PUBLIC, PRIVATE] = ['203.0.114.1', '10.0.0.1']

function gate(hosts, addresses = [PUBLIC], proxy = '') {
  for (const name of ['https_proxy', 'no_proxy', 'NO_PROXY']) vi.stubEnv(name, '')
  vi.stubEnv('HTTPS_PROXY', proxy)
  const resolve = vi.fn(async () => addresses.map((address) => ({ address, family: 4 })))
  const options = { entries: hostEntriesOf(hosts), resolve, onAsked: async () => {} }
  return { resolve, ask: (host) => wayTo(endpointOf(new URL(`https://${host}`)), 'https:', options) }
}

test('an entry covers its own ports and names, and no other name is even looked up', async () => {
  const { ask, resolve } = gate(['a.test', '*.b.test:8443'])
  for (const host of ['a.test:22', 'x.a.test', 'b.test:8443', 'xb.test:8443', 'x.b.test'])
    await expect(ask(host)).rejects.toThrow('was refused. To allow it')
  expect(resolve).not.toHaveBeenCalled()
  for (const host of ['A.test.', 'a.test:80', 'x.y.b.test:8443'])
    await expect(ask(host)).resolves.toBeDefined()
})

test('a wildcard leads only to the public addresses that were judged', async () => {
  const { lookup } = await gate(['*.a.test'], [PRIVATE, PUBLIC]).ask('x.a.test')
  const given = await new Promise((resolve) =>
    lookup('x.a.test', { all: true }, (_error, all) => resolve(all)),
  )
  expect(given).toEqual([{ address: PUBLIC, family: 4 }])
  for (const addresses of [[], [PRIVATE]])
    await expect(gate(['*.a.test'], addresses).ask('x.a.test')).rejects.toThrow('public address')
  const proxied = gate(['*.a.test'], [PRIVATE, PUBLIC], 'http://proxy.test')
  await expect(proxied.ask('x.a.test')).rejects.toThrow('public address')
})

test('special addresses are not public, however they are spelled', () => {
  const special = `0.0.0.0 127.9.9.9 10.1.1.1 172.31.0.1 192.168.1.1 169.254.0.1 100.64.0.1 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 ::ffff:127.0.0.1 ::ffff:a00:1 ::7f00:1 64:ff9b::a00:1 2002:a00:1:: 2001::1 fe80::1%lo fd00::1 ff02::1`
  expect(special.split(/\s+/).filter(isPublic)).toEqual([])
  expect([PUBLIC, '172.32.0.1', '2001:db9::1'].every(isPublic)).toBe(true)
})

test('the log takes each host once, and a flood of refusals hides no allowed host', async () => {
  const events = []
  let journal
  const log = new HostLog({ redact: async (text) => text }, () => journal)
  for (let n = 0; n < 1000; n++) await log.add({ host: `${n >> 1}.test`, port: 443, refused: 'unlisted' })
  journal = { state: {}, record: (event) => events.push(event) }
  await log.add({ host: 'a.test', port: 443 })
  expect(events).toHaveLength(201)
  expect(events.slice(-2)).toMatchObject([{ host: '199.test', isLast: true }, { host: 'a.test' }])
})
