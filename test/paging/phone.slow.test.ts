import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { decide } from '../../src/main/runs/control.ts'
import { STOPPED } from '../../src/main/runs/operator.ts'
import { MINUTE, SECOND } from '../../src/shared/text/units.ts'
import { labelsOf, press, startNtfy } from '../support/ntfy.ts'
import { call, scene, until, write } from '../support/scene.ts'
import { serve } from '../support/server.ts'

const remove = (name) => call('delete_file', { path: name })

async function withPhone({ task = {}, ...rest } = {}) {
  const ntfy = await startNtfy()
  const files = { a: 'private\n'.repeat(50), b: '' }
  const s = await scene({
    files,
    script: [remove('a'), remove('b')],
    ...rest,
    task: { notify: ntfy.notify, ...task },
  })
  const decisions = (run) => s.events(run).flatMap(({ decision }) => decision ?? [])
  return { ...s, ntfy, decisions }
}

test('a button decides its own request once, and its token is kept nowhere', async () => {
  const s = await withPhone()
  const run = await s.start()
  const first = await s.ntfy.page(1)
  expect([first.title, first.message, labelsOf(first)]).toEqual([
    `task needs approval · run ${run.id} in folder`,
    'Delete a',
    ['Approve', 'Deny'],
  ])
  await press(first, 'Approve')
  const second = await s.ntfy.page(2)
  await press(first, 'Approve')
  await press(first, 'Deny')
  for (const body of [`ndreply_${'0'.repeat(32)}`, (await s.approval()).id, '{'])
    await fetch(s.ntfy.notify.replies, { method: 'POST', body })
  await press(second, 'Deny')
  await press(second, 'Approve')
  await run.done

  expect([s.exists('a'), s.exists('b')]).toEqual([false, true])
  expect(s.decisions(run.id)).toEqual([true, false].map((approved) => ({ approved, by: 'phone' })))
  expect(s.ntfy.pages().filter(({ sequence_id: id }) => id === first.sequence_id)[1].title).toBe(
    'task: approved from the phone',
  )
  expect(s.ntfy.hits.filter(({ method }) => method === 'GET')).toHaveLength(1)
  await until(() => s.ntfy.listeners.size === 0)
  const stored = fs
    .readdirSync(s.home, { recursive: true, withFileTypes: true })
    .filter((one) => one.isFile())
  for (const { parentPath, name } of stored)
    expect(fs.readFileSync(path.join(parentPath, name), 'latin1')).not.toContain('ndreply_')
  expect(JSON.stringify([s.events(run.id), s.api.turns])).not.toMatch(/ndreply_|\/answers/)
})

test('a request that lapsed is asked again, and its first page decides nothing more', async () => {
  const s = await withPhone({ script: [remove('a')] })
  const run = await s.start()
  const first = await s.ntfy.page(1)
  write(s.folder, { a: 'changed' })
  await press(first, 'Approve')
  const second = await s.ntfy.page(2)
  await press(first, 'Approve')
  await press(second, 'Deny')
  await run.done
  expect(s.read('a')).toBe('changed')
})

test('the buttons of a stopped run are void after it is resumed', async () => {
  const s = await withPhone({ script: [remove('a'), remove('a')] })
  const run = await s.start()
  const first = await s.ntfy.page(1)
  run.halt(STOPPED)
  await run.done
  await press(first, 'Approve')
  const resumed = s.launch('resume', run.id)
  await press(await s.ntfy.page(2), 'Deny')
  await until(() => s.decisions(run.id).length)
  resumed.child.kill()
  expect([s.exists('a'), s.decisions(run.id)[0].approved]).toEqual([true, false])
})

test('what is pressed while the process is dead counts when the run is resumed', async () => {
  const s = await withPhone({ script: [remove('a')] })
  const { child, done } = s.launch('run', s.taskFile)
  const page = await s.ntfy.page(1)
  const { run } = await s.approval()
  child.kill('SIGKILL')
  await done
  await press(page, 'Approve')
  expect((await s.cli('resume', run, '--json')).summary.reason).toBe('answered')
  expect(s.exists('a')).toBe(false)
})

test('a connection that goes silent or is flooded is replaced, and nothing pressed is lost', async () => {
  const s = await withPhone({ script: [remove('a')] })
  const run = await s.start()
  const page = await s.ntfy.page(1)
  const connected = () =>
    until(() => {
      s.clock.advance(SECOND)
      return [...s.ntfy.listeners][0]
    })
  const flooded = await connected()
  flooded.response.write('x'.repeat(100_000))
  await until(() => !s.ntfy.listeners.has(flooded))
  s.ntfy.listeners.delete(await connected())
  await press(page, 'Approve')
  await until(() => {
    s.clock.advance(10 * SECOND)
    return !s.exists('a')
  })
  expect((await run.done).reason).toBe('answered')
})

test('a page whose request was decided meanwhile is not sent late', async () => {
  const s = await withPhone({ script: [remove('a')] })
  s.ntfy.isDown = true
  const run = await s.start()
  await until(() => s.host.store.pages.undelivered().length)
  decide(s.host, (await s.approval()).id, 'approve')
  await run.done
  s.ntfy.isDown = false
  s.clock.advance(MINUTE)
  s.host.pageSender.sendDue()
  await s.host.pageSender.idle()
  expect([s.ntfy.pages(), s.host.store.pages.undelivered()]).toEqual([[], []])
})

test('a question has a button for each choice, three to a message', async () => {
  const choices = ['Moran', 'Mills', 'Marsh', 'Neither']
  const s = await withPhone({
    task: { permissions: { allow: ['ask_operator'] } },
    script: [call('ask_operator', { question: 'Who is M.?', choices })],
  })
  const run = await s.start()
  const pages = [await s.ntfy.page(1), await s.ntfy.page(2)]
  expect(pages.flatMap(labelsOf)).toEqual(choices)
  await press(pages[1], 'Neither')
  await run.done
  expect(s.decisions(run.id)).toEqual([{ approved: true, by: 'phone', answer: 'Neither' }])
  expect(s.resultsOf(1)[0].text).toContain('Neither')
})

test('a token that reaches a tool is hidden from the model', async () => {
  const files = { page: `{"body":"ndreply_${'ab'.repeat(16)}"}` }
  const s = await scene({ files, script: [call('read_file', { path: 'page' })] })
  await s.run()
  expect(s.resultsOf(1)[0].text).toContain('"[REDACTED:reply-token]"')
})

test('a task that could read its own pages is refused', async () => {
  const s = await withPhone()
  const { url, notify } = s.ntfy
  const start = (task) => {
    const whole = { ...JSON.parse(fs.readFileSync(s.taskFile, 'utf8')), network: [], mcpServers: {}, ...task }
    write(s.root, { 'task.json': JSON.stringify(whole) })
    return s.start()
  }
  for (const address of [
    url,
    url.replace('127.0.0.1', 'localhost'),
    notify.webhook,
    `${url}/other,nights/json`,
    notify.replies,
  ])
    await expect(start({ network: [{ url: address }] })).rejects.toThrow('could approve its own requests')
  const mcpServers = { push: { command: 'true', env: { SERVER: url } } }
  await expect(start({ mcpServers })).rejects.toThrow('mcpServers.push reaches')
  for (const hosts of [url, `localhost:${new URL(url).port}`])
    await expect(start({ commands: { hosts } })).rejects.toThrow('commands.hosts reaches')
  await expect(start({ network: [{ url: `${url}/other` }], commands: {} })).resolves.toBeDefined()
})

test('a run that could read its pages gets no buttons when the settings gain them', async () => {
  const ntfy = await startNtfy()
  const task = { network: [{ url: ntfy.url }] }
  const s = await scene({ files: { a: '', b: '' }, script: [remove('a'), remove('b')], task })
  await s.start()
  const { id } = await s.approval()
  write(s.home, { 'settings.yaml': JSON.stringify({ notify: ntfy.notify }) })
  decide(s.host, id, 'approve')
  const page = await until(() => ntfy.pages()[0])
  expect([JSON.parse(page.message).event, page.actions]).toEqual(['approval', undefined])
})

test("a task with another service's webhook does not take the settings' buttons there", async () => {
  const [ntfy, other] = [await startNtfy(), await serve()]
  const task = { notify: { webhook: `${other.url}/hook` } }
  const s = await scene({ files: { a: '' }, script: [remove('a')], settings: { notify: ntfy.notify }, task })
  await s.start()
  const { body } = await until(() => other.hits[0])
  expect(Object.keys(JSON.parse(body))).toEqual(['event', 'text', 'summary'])
})

test('a test page goes there and back, and names an address that cannot work', async () => {
  const s = await withPhone()
  const { notify, url } = s.ntfy
  const tried = (changes) => s.call('testPage', { ...notify, ...changes })
  expect(await tried({})).toEqual({ replied: true })
  await expect(tried({ replies: notify.webhook })).rejects.toThrow('another topic')
  await expect(tried({ replies: url })).rejects.toThrow('must be an ntfy topic')
  await expect(tried({ webhook: `${url}/api/webhooks/${'1'.repeat(18)}/x` })).rejects.toThrow('Discord')
})
