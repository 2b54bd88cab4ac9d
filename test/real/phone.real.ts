// Deciding from a phone, through the real ntfy. The test presses a button by making the request that it holds.
import { execFileSync } from 'node:child_process'
import path from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { labelsOf, press } from '../support/ntfy.ts'
import { call, scene, scratch, write } from '../support/scene.ts'
import { installPeer } from './install.ts'
import { freePort, serve } from './serve.ts'

const program = path.join(await installPeer({ name: 'ntfy', version: '2.21.0' }), 'ntfy')
const PASSWORD = 'p@ss word/1'
const COMMAND = 'printf "a\\n{{.x}}, *é*;" > out'

type Login = 'none' | 'password' | 'token'

/** With a login, nobody else can read. With `token`, nobody else can write either, but for the buttons' own user. */
async function startNtfy(login: Login) {
  const folder = scratch()
  const access = { 'auth-file': path.join(folder, 'users.db'), 'auth-default-access': 'deny-all' }
  const config = { 'cache-file': path.join(folder, 'cache.db'), ...(login !== 'none' && access) }
  write(folder, { 'server.yml': JSON.stringify(config) })
  const env = { NTFY_CONFIG_FILE: path.join(folder, 'server.yml') }
  const port = await freePort()
  const address = `127.0.0.1:${port}`
  async function start() {
    const args = ['serve', '--listen-http', address]
    const server = await serve(() => ({ program, args, env, ready: '/v1/health' }), port)
    onTestFinished(server.stop)
    return server
  }
  const { stop } = await start()

  const ntfy = (...args: string[]) =>
    execFileSync(program, args, { env: { ...env, NTFY_PASSWORD: PASSWORD }, encoding: 'utf8', stdio: 'pipe' })
  function addUser(name: string, topic: string, rights: string): string {
    ntfy('user', 'add', name)
    ntfy('access', name, topic, rights)
    return /tk_\w+/.exec(ntfy('token', 'add', name))[0]
  }
  const token = login === 'none' ? '' : addUser('desk', '*', 'read-write')
  if (login === 'password') ntfy('access', 'everyone', 'answers', 'write-only')
  const button = login === 'token' ? `?button=${addUser('button', 'answers', 'write-only')}` : ''
  const user = { none: '', password: `desk:${encodeURIComponent(PASSWORD)}@`, token: `:${token}@` }[login]

  async function pages() {
    const headers = token ? { authorization: `Bearer ${token}` } : {}
    const lines = await (await fetch(`http://${address}/nights/json?poll=1`, { headers })).text()
    return lines.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []))
  }
  /** Looks seldom, since the server's rate limit is left as it comes. */
  async function page(text: string) {
    let found
    const look = async () =>
      (found = (await pages()).find(({ actions, message }) => actions && message.includes(text)))
    await expect.poll(look, { interval: 1000, timeout: 60_000 }).toBeDefined()
    return found
  }
  const notify = {
    webhook: `http://${user}${address}/nights`,
    replies: `http://${user}${address}/answers${button}`,
  }
  return { notify, token, pages, page, start, stop }
}

describe.each<Login>(['none', 'password', 'token'])('with the login %s', (login) => {
  test('a phone approves, denies and answers, through a replay and a restart of the server', async () => {
    const ntfy = await startNtfy(login)
    const s = await scene({
      files: { first: '', second: '' },
      settings: { notify: ntfy.notify },
      task: { permissions: { allow: ['ask_operator'], ask: ['run_command'] } },
      script: [
        call('run_command', { command: COMMAND }),
        call('delete_file', { path: 'second' }),
        call('ask_operator', {
          question: 'Who is M.?',
          choices: ['Moran, Ltd', 'Mills', 'Marsh', 'Neither'],
        }),
      ],
    })
    expect(await s.call('testPage', ntfy.notify)).toEqual({ replied: true })
    const { done } = s.launch('run', s.taskFile, '--json')

    const command = await ntfy.page('printf')
    expect(command.message.split('\n').at(-1)).toBe(COMMAND)
    expect([command.title, ...labelsOf(command)]).toEqual([
      expect.stringMatching(/^task needs approval · run \w+ in /),
      'Approve',
      'Deny',
    ])
    expect(await press(command, 'Approve')).toBe(200)

    const removal = await ntfy.page('second')
    await press(command, 'Approve')
    await ntfy.stop()
    await ntfy.start()
    await press(removal, 'Deny')
    await press(removal, 'Approve')
    await press(await ntfy.page('Who is M.?'), 'Moran, Ltd')

    const { summary, stdout, stderr } = await done
    const events = s.events(summary.run)
    expect([s.read('out'), s.exists('second')]).toEqual(['a\n{{.x}}, *é*;', true])
    expect(events.flatMap(({ decision }) => decision ?? [])).toEqual([
      { approved: true, by: 'phone' },
      { approved: false, by: 'phone' },
      { approved: true, by: 'phone', answer: 'Moran, Ltd' },
    ])
    const pages = await ntfy.pages()
    expect(pages.findLast(({ sequence_id: id }) => id === removal.sequence_id).title).toContain('denied')
    expect(JSON.stringify([stdout, stderr, events])).not.toMatch(/ndreply_|tk_|p%40ss/)
    expect(JSON.stringify(pages)).not.toMatch(new RegExp(`p%40ss|Basic |${ntfy.token || 'Bearer'}`))
  })
})

test('the test page says so when a button would be turned away', async () => {
  const { notify } = await startNtfy('token')
  const s = await scene()
  const replies = notify.replies.replace(/\?.*/, '')
  await expect(s.call('testPage', { ...notify, replies })).rejects.toThrow(/403.*write-only/)
})
