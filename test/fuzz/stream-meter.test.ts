import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { measureJson } from '../../src/shared/text/json-size.ts'
import { StreamMeter } from '../../src/shared/text/stream-meter.ts'
import { runs } from './inputs.ts'

/** What the meter says of a text that comes in pieces of `size` bytes. */
function verdict(text, limits, framing, size = 3) {
  const [meter, bytes] = [new StreamMeter(limits, framing), Buffer.from(text)]
  try {
    for (let at = 0; at < bytes.length; at += size) meter.take(bytes.subarray(at, at + size))
    return 'taken'
  } catch (error) {
    return error.amount
  }
}

const FRAMES = { lines: (json) => `${json}\n`, events: (json) => `: "a\r\ndata: ${json}\r\n\r\n` }

test.each(['lines', 'events'])('%s are measured one by one and exactly, wherever they are split', (framing) =>
  fc.assert(
    fc.property(fc.jsonValue(), fc.integer({ min: 1, max: 40 }), (value, size) => {
      const json = JSON.stringify([value, '\\"[,é'])
      const message = FRAMES[framing](json)
      const bytes = Buffer.byteLength(message)
      const exact = { ...measureJson(json), messageBytes: bytes - 1, bytes: 3 * bytes, messages: 3 }
      expect(verdict(message.repeat(3), exact, framing, size)).toBe('taken')
      for (const [name, most] of Object.entries(exact))
        expect(verdict(message.repeat(3), { ...exact, [name]: most - 1 }, framing, size)).toMatch(/more than/)
    }),
    runs(200),
  ),
)

test('a line end does not end an event or a whole body', () => {
  for (const framing of ['events', 'whole'])
    expect(verdict('a\n'.repeat(9), { messageBytes: 10 }, framing)).toBe('more than 10 bytes in one message')
})

test('a restart forgets the totals, but not the message under way', () => {
  const meter = new StreamMeter({ bytes: 4, messageBytes: 6 }, 'lines')
  meter.take(Buffer.from('abcd'))
  meter.restart()
  expect(() => meter.take(Buffer.from('efg'))).toThrow('more than 6 bytes in one message')
})
