import { expect, test } from 'vitest'
import { until } from '../support/scene.ts'
import { boxed, lingerer } from './boxed.ts'

const serving = (port) =>
  `require('http').createServer((_, response) => response.end('dev server')).listen(${port}, () => console.log('up'))`

async function serveIn({ sandbox }, port) {
  const server = await sandbox.spawn(['node', '-e', serving(port)])
  await new Promise((resolve) => server.stdout.once('data', resolve))
}

test("a run's commands and checks reach its servers, and another run's do not", async () => {
  const [box, other] = [await boxed(), await boxed()]
  await serveIn(box, 4811)
  const ask = 'curl -s http://localhost:4811'
  expect([(await box.sh(ask)).text, (await box.check(ask)).text]).toEqual(['dev server', 'dev server'])
  expect((await other.sh(ask)).ok).toBe(false)
  await serveIn(other, 4811)
})

test('a port that the host answers is open in the run alone', async () => {
  const [box, other] = [await boxed(), await boxed()]
  const port = await box.sandbox.listen((connection) => connection.end('from the host'))
  const ask = `cat < /dev/tcp/127.0.0.1/${port}`
  expect((await box.sh(ask)).text).toBe('from the host')
  expect((await other.sh(ask)).text).toMatch(/refused/)
  await expect(box.sandbox.listen(() => {}, { host: '127.0.0.1', port })).rejects.toThrow(/EADDRINUSE/)
})

test('joining the network leaves a command no handle on it, no capability and no user namespace', async () => {
  const box = await boxed()
  const { text } = await box.sh('ls -l /proc/*/fd/; grep CapEff /proc/self/status; unshare -U true')
  expect(text).not.toMatch(/(net|user):\[/)
  expect(text).toMatch(/CapEff:\s0+\n.*unshare failed/)
})

test.each(['linux', 'darwin'])(
  'the %s adapter runs commands beside a lasting one, and ends it whole',
  async (platform) => {
    const [box, child, stop] = [await boxed({ platform }), lingerer(), new AbortController()]
    const options = { signal: stop.signal, timeoutMs: Infinity }
    const lasting = box.sh(`${child.command} > up; sleep 600`, options)
    expect((await box.sh('until [ -s up ]; do sleep 0.05; done')).ok).toBe(true)
    expect(child.left()).toBeGreaterThan(0)
    stop.abort()
    expect((await lasting).fault).toBe('The command was stopped.')
    await until(() => child.left() === 0)
  },
)
