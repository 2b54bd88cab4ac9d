// Ways in which a key, a charge or a broken reply could get past a protocol.
import { describe, expect, test } from 'vitest'
import { listModels } from '../../src/main/models/connect.ts'
import { failureOf } from '../../src/main/models/failures.ts'
import { protocol } from '../../src/main/models/protocols/chat-completions.ts'
import { serve } from '../support/server.ts'
import { exchange, sse } from './wire.ts'

const key = 'dummy-key-0123456789-abcdefghij'
const chunk = (delta, finish_reason?, usage?) => ({ choices: [{ delta, finish_reason }], usage })
const chat = async (...chunks) => (await exchange('openai', sse(chunks))).result

describe('a key', () => {
  describe.each(['anthropic', 'office'])('for %s', (provider) => {
    test.each([302, 307])('does not follow a %d to another server', async (status) => {
      const other = await serve()
      const moved = { status, headers: { location: other.url } }
      const { result } = await exchange('anthropic', moved, { provider, key })
      const { url } = await serve(() => moved)
      await expect(listModels({ provider, api: 'anthropic', url, key })).rejects.toThrow(String(status))
      expect(other.hits).toEqual([])
      expect(result).toMatchObject({ nature: 'permanent', message: expect.stringContaining('address') })
    })
  })

  test('is not left in part where a long error is shortened', async () => {
    const body = JSON.stringify({ error: { message: `${'x'.repeat(375)} ${key}` } })
    const { result } = await exchange('openai', { status: 401, body }, { key })
    expect(result.message).not.toContain('dummy-key')
  })
})

describe('a reservation', () => {
  test.each([
    [{ code: 'EHOSTUNREACH', syscall: 'connect' }, false],
    [{ code: 'CERT_HAS_EXPIRED' }, false],
    [{ code: 'ERR_SSL_WRONG_VERSION_NUMBER' }, false],
    [{ code: 'EHOSTUNREACH', syscall: 'read' }, true],
    [{ code: 'ERR_SSL_DECRYPTION_FAILED_OR_BAD_RECORD_MAC' }, true],
  ])('after %j is kept: %s', (fields, mayBeBilled) => {
    const error = Object.assign(new Error('It broke'), fields)
    expect(failureOf(protocol, { url: 'https://models.example' }, error)).toMatchObject({ mayBeBilled })
  })

  test.each([
    [502, true],
    [520, true],
    [503, false],
  ])('after a %d is kept: %s', async (status, mayBeBilled) => {
    expect((await exchange('openai', { status })).result).toMatchObject({ mayBeBilled })
  })

  test('is kept when a reply with words in it is said to have had no output', async () => {
    const usage = { prompt_tokens: 50, completion_tokens: 0 }
    expect((await chat(chunk({ content: 'Many words.' }, 'stop', usage))).usage).toBeUndefined()
    expect((await chat(chunk({}, 'stop', usage))).usage).toMatchObject({ input: 50 })
  })
})

describe('it is no answer when', () => {
  test.each([
    ['length', 'cut_off'],
    ['tool_calls', 'malformed'],
  ])('a gateway follows "%s" with "stop"', async (reason, stop) => {
    expect(await chat(chunk({ content: 'I have' }, reason), chunk({}, 'stop'))).toMatchObject({ stop })
  })

  test('a call is opened and never finished', async () => {
    const events = [
      { type: 'response.output_text.delta', item_id: 'm', delta: 'I will read it.' },
      { type: 'response.output_item.added', item: { type: 'function_call', id: 'f', name: 'read_file' } },
      { type: 'response.completed', response: {} },
    ]
    expect((await exchange('responses', sse(events))).result.stop).toBe('malformed')
  })

  const BARE = '{"name": "read_file", "arguments": {"path": "a"}}'
  test.each([
    [`I will read it.\n\`\`\`json\n${BARE}\n\`\`\``, 'malformed'],
    [`I will read it.\n<tool_call>\n${BARE}`, 'malformed'],
    ['I will read it.\n<function=read_file>\n<parameter=path>a</parameter>\n</function>', 'malformed'],
    [`The log has this line:\n${BARE}\nNothing else is in it.`, 'finished'],
    ['The file holds:\n{"name": "Ann", "arguments": {}}', 'finished'],
  ])('words lead up to a call in text: %j is %s', async (content, stop) => {
    expect(await chat(chunk({ content }, 'stop'))).toMatchObject({ stop })
  })
})
