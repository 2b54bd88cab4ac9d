import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { text as textOf } from 'node:stream/consumers'
import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { ToolFailure } from '../../src/main/engine/tool.ts'
import { TerminalText } from '../../src/main/sandbox/terminal-text.ts'
import { runCommand } from '../../src/main/tools/run-command.ts'
import { scratch } from '../support/scene.ts'
import { boxed, lingerer } from './boxed.ts'

function host(platform, command, env = {}) {
  const root = scratch()
  fs.chmodSync(root, 0o777)
  const args = ['--no-warnings', `${import.meta.dirname}/host.ts`, root, platform, command]
  const child = spawn(process.execPath, args, {
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  return child
}

describe.each(['linux', 'darwin'])('the %s adapter', (platform) => {
  test('merges output in order, and reports the exit code', async () => {
    const box = await boxed({ platform })
    const result = await box.sh(
      String.raw`cat; echo 1; echo 2 >&2; echo 3 >/dev/stderr; printf '\033[31mé\xff\0'; exit 3`,
    )
    expect(result).toMatchObject({ ok: false, text: '1\n2\n3\né\uFFFD\nThe command ended with exit code 3.' })
  })

  test('gives a process its input and variables', async () => {
    const { sandbox } = await boxed({ platform })
    const child = await sandbox.spawn(['sh', '-c', 'cat; printf %s "$A" >&2'], { env: { A: "it's $HOME\n" } })
    child.stdin.end('in')
    const seen = await Promise.all([textOf(child.stdout), textOf(child.stderr), child.exited])
    expect(seen).toEqual(['in', "it's $HOME\n", { code: 0 }])
  })

  test.each(['exit', 'stop', 'timeout', 'close'])('leaves no process after %s', async (ending) => {
    const [box, { command, left }, stop] = [await boxed({ platform }), lingerer(), new AbortController()]
    const endings = {
      exit: [() => {}, /^started\n$/],
      stop: [() => stop.abort(), /was stopped/],
      timeout: [() => box.clock.advance(1000), /timed out after 1s/],
      close: [() => void box.sandbox.close(), /killed|exit code/],
    }
    const [onOutput, expected] = endings[ending]
    const { text } = await box.sh(ending === 'exit' ? command : `${command}; sleep 600`, {
      signal: stop.signal,
      onOutput,
    })
    expect(text).toMatch(expected)
    await expect.poll(left).toBe(0)
  })

  test('leaves no process when the host is killed', async () => {
    const { command, left } = lingerer()
    const child = host(platform, `${command}; sleep 600`)
    await once(child.stdout, 'data')
    expect(left()).toBeGreaterThan(1)
    child.kill('SIGKILL')
    await expect.poll(left).toBe(0)
  })

  test('ends a command that goes over the memory cap', async () => {
    const box = await boxed({ platform, caps: { memoryBytes: 100e6 } })
    const { text } = await box.sh(
      `setsid node -e "b = Buffer.alloc(2e8, 1); setInterval(() => b, 1e3)" & wait`,
    )
    expect(text).toMatch(/cap on memory/)
  })
})

test('a process killed as it starts does not live on', async () => {
  const [{ sandbox }, { command, left }] = [await boxed(), lingerer()]
  for (let delay = 0; delay < 30; delay++) {
    const child = await sandbox.spawn(['sh', '-c', `${command}; wait`])
    setTimeout(() => child.kill(), delay)
    await Promise.all([child.exited, textOf(child.stdout), textOf(child.stderr)])
  }
  await expect.poll(left).toBe(0)
})

test('the process cap holds for an ordinary user', async () => {
  const child = host('linux', `id -u; sh -c 'for i in $(seq 80); do sleep 600 & done; echo all'`, {
    AS_NOBODY: '1',
  })
  const text = await textOf(child.stdout)
  expect(text).toMatch(/^[1-9]\d*\n.*fork/)
  expect(text).not.toContain('all\n')
})

test('the process cap holds for whoever runs the tests, root included', async () => {
  const box = await boxed({ caps: { processes: 40 } })
  const { text } = await box.sh(`sh -c 'for i in $(seq 80); do sleep 600 & done; wait'`)
  expect(text).toMatch(/cap on processes|fork/)
})

test('output and temporary files are capped', async () => {
  const box = await boxed({ caps: { scratchBytes: 1e6 } })
  expect((await box.sh('yes', { maxOutputBytes: 6 })).text).toBe(
    'y\ny\ny\nThe command was ended: its output went over 6 bytes.',
  )
  const fill = 'head -c 2000000 /dev/zero > /tmp/big'
  expect((await box.check(fill)).text).toMatch(/No space left/)
  for (const command of [fill, `${fill}; sleep 600`]) {
    expect(await box.sh(command)).toMatchObject({
      ok: false,
      text: expect.stringMatching(/overfilled \/tmp/),
    })
    expect((await box.sh('test ! -e /tmp/big')).ok).toBe(true)
  }
})

test('a command that cannot be passed on says why', async () => {
  const box = await boxed()
  expect((await box.sh('echo \0')).text).toMatch(/NUL/)
  expect((await box.sh(`echo ${'x'.repeat(200_000)}`)).text).toMatch(/Put it in a file/)
})

test('run_command previews the whole command, and fails with its output', async () => {
  const { root, sandbox, clock } = await boxed()
  const command = 'echo broken\nfalse'
  const action = await (
    await runCommand.open({ workspace: { root }, sandbox: async () => sandbox })
  ).prepare({ command })
  expect([action.subject, (await action.preview()).text]).toMatchObject([
    { kind: 'command', command },
    command,
  ])
  const context = { signal: new AbortController().signal, clock, toolTimeMs: 1000, onOutput() {} }
  await expect(action.run(context)).rejects.toEqual(
    new ToolFailure('broken\nThe command ended with exit code 1.'),
  )
})

test('output reads the same wherever it is cut', async () => {
  const bytes = Buffer.from(
    '\x1b[1;32m✓\x1b[0m ok\r\n\x1b]8;;file:///a\x1b\\link\x1b]8;;\x07 😀\x1b(B 1%\r2%',
  )
  const cutsOf = fc.uniqueArray(fc.nat(bytes.length)).map((cuts) => cuts.toSorted((a, b) => a - b))
  const property = fc.asyncProperty(cutsOf, (cuts) => {
    const decoder = new TerminalText()
    const parts = [0, ...cuts].map((from, i) => decoder.write(bytes.subarray(from, cuts[i])))
    expect(parts.join('') + decoder.end()).toBe('✓ ok\nlink 😀 1%\n2%')
  })
  await fc.assert(property, { seed: 1 })
})
