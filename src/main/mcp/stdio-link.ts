// The client's own stdio transport starts its own process, so it cannot be used with the sandbox.
import { finished } from 'node:stream/promises'
import { StringDecoder } from 'node:string_decoder'
import { deserializeMessage, serializeMessage, type Transport } from '@modelcontextprotocol/client'
import { messageOf } from '../../shared/text/errors.ts'
import { StreamMeter, TooMuch } from '../../shared/text/stream-meter.ts'
import type { SandboxedProcess } from '../sandbox/types.ts'
import { type Link, type OnBreak, REPLY_LIMITS, waitAtMost } from './link.ts'

/** Between two requests. Many servers print a banner or a log line among their messages. */
const MAX_LINES = 20_000
const LAST_WORDS_LENGTH = 2000
/** For a server to save its work once its input has closed, and for its last output to arrive. */
const GRACE_MS = 500

export function stdioLink(server: SandboxedProcess, onBreak: OnBreak): Link {
  const { stdin, stdout, stderr } = server
  let printed = ''
  let unfinished = ''
  const meter = new StreamMeter({ ...REPLY_LIMITS, messages: MAX_LINES }, 'lines')
  const decoder = new StringDecoder()

  const note = (text: string) => {
    printed = (printed + text).slice(-LAST_WORDS_LENGTH)
  }
  const cutOff = (amount: string) => {
    onBreak(`was stopped for sending ${amount}`, { forGood: true })
    stdout.destroy()
    server.kill()
  }
  const readLine = (line: string) => {
    const message = line.trimStart().startsWith('{') ? messageIn(line) : undefined
    if (message) transport.onmessage?.(message)
    else note(`${line}\n`)
  }
  const read = (chunk: Buffer) => {
    try {
      meter.take(chunk)
    } catch (error) {
      if (!(error instanceof TooMuch)) throw error
      return cutOff(error.amount)
    }
    const lines = decoder.write(chunk).split('\n')
    lines[0] = unfinished + (lines[0] ?? '')
    unfinished = lines.pop() ?? ''
    for (const line of lines) readLine(line)
  }

  stderr.setEncoding('utf8').on('data', note)
  stdout.on('data', read)
  // A pipe that breaks leaves the server of no use, and its exit then gives the reason.
  for (const stream of [stdin, stdout, stderr]) stream.on('error', () => server.kill())

  const gone = server.exited
    .then(
      ({ code, cap }) =>
        code === null || cap ? `was killed${cap ? ` at the cap on ${cap}` : ''}` : `exited with code ${code}`,
      (error: unknown) => `could not be run: ${messageOf(error)}`,
    )
    .then(async (why) => {
      await waitAtMost(GRACE_MS, finished(stdout), finished(stderr))
      onBreak(why, { forGood: true })
      for (const stream of [stdin, stdout, stderr]) stream.destroy()
      return transport.onclose?.()
    })

  const transport: Transport = {
    start: () => Promise.resolve(),
    send(message) {
      if ('method' in message && 'id' in message) meter.restart()
      if (stdin.writable) stdin.write(serializeMessage(message))
      return Promise.resolve()
    },
    async close() {
      stdin.end()
      await waitAtMost(GRACE_MS, server.exited)
      server.kill()
      await gone
    },
  }

  return {
    transport,
    close: () => transport.close(),
    lastWords() {
      // A word that lost its start could be the end of a secret, which nothing would recognise.
      const words = (printed.length < LAST_WORDS_LENGTH ? printed : printed.replace(/^\S*/, '…')).trim()
      return words && `\nIt last printed:\n${words.toWellFormed()}`
    },
  }
}

function messageIn(line: string) {
  try {
    return deserializeMessage(line.trim())
  } catch {
    return undefined
  }
}
