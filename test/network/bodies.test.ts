import fs from 'node:fs'
import { brotliCompressSync, gzipSync } from 'node:zlib'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { BoundaryCrossing, SetAside } from '../../src/main/engine/tool.ts'
import { write } from '../support/scene.ts'
import { serve } from '../support/server.ts'
import { bench, ORDERS, schemaFile } from './bench.ts'

const files = { 'table.json': 'yesterday' }
const SAVE = { save_to: 'table.json' }

test.each(['{"ordrs":"garbage"}', '<html>garbage</html>', '{"orders":["garbage"', ''])(
  'the body %j is set aside, even after a redirect to an entry without a schema',
  async (body) => {
    const { url } = await serve((hit) =>
      hit.url === '/api/moved' ? { status: 302, headers: { location: '/files/1' } } : { body },
    )
    const { failure, read } = bench([{ url: `${url}/api`, schema: schemaFile(ORDERS) }, { url }], { files })
    for (const asked of ['/api/orders', '/api/moved']) {
      const error = await failure(url + asked, SAVE)
      expect(error).toBeInstanceOf(SetAside)
      expect(error.message).not.toMatch(/garbage|ordrs/)
      expect(error.deadLetter.body).toBe(body)
    }
    expect(String(read('table.json'))).toBe('yesterday')
  },
)

test.each([
  [Buffer.from('\ufeff{"orders":[7731]}'), { schema: true }],
  [Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0xff, 13, 10]), { schema: false }],
])('save_to keeps every byte and shows none', async (bytes, { schema }) => {
  const { url } = await serve(() => ({ body: gzipSync(bytes), headers: { 'content-encoding': 'gzip' } }))
  const { ask, read } = bench([{ url, schema: schema ? schemaFile(ORDERS) : undefined }])
  expect(await ask(url, { save_to: 'new/deep/file' })).not.toMatch(/orders|PNG/)
  expect(read('new/deep/file')).toEqual(bytes)
})

test.each([
  (_hit, response) =>
    void response.writeHead(200, { 'content-length': 99 }).write('half', () => response.destroy()),
  () => ({ body: gzipSync('a whole table').subarray(0, 18), headers: { 'content-encoding': 'gzip' } }),
  () => ({ status: 204 }),
  () => ({ status: 500, body: 'broken' }),
])('an answer without a whole body leaves the file alone (%#)', async (answer) => {
  const { url } = await serve(answer)
  const { failure, read, root } = bench([{ url }], { files })
  expect((await failure(url, SAVE)).name).toBe('ToolFailure')
  expect([String(read('table.json')), fs.readdirSync(root)]).toEqual(['yesterday', ['table.json']])
})

test('no request is spent on a place that cannot be saved to', async () => {
  const { url, hits } = await serve()
  const { failure } = bench([{ url }], { files: { 'out/a': '' } })
  expect(await failure(url, { save_to: '../outside' })).toBeInstanceOf(BoundaryCrossing)
  expect((await failure(url, { save_to: 'out' })).message).toMatch(/is a folder/)
  expect((await failure(url, { ...SAVE, method: 'HEAD' })).message).toMatch(/no body/)
  expect(hits).toEqual([])
})

test.each([
  ['Müller €', 'windows-1252', 'text/plain; charset=ISO-8859-1'],
  ['注文', 'shift_jis', 'text/csv;charset="Shift_JIS"'],
  ['注文', 'utf-16le', 'text/plain; charset=utf-16le'],
  ['Müller', 'utf-8', 'text/plain; charset=unheard-of'],
])('%s is read from %s', async (text, encoding, type) => {
  const headers = { 'content-type': type, 'content-encoding': 'br', 'x-request-id': '1' }
  const { url } = await serve(() => ({ body: brotliCompressSync(iconv.encode(text, encoding)), headers }))
  expect(await bench([{ url }]).ask(url)).toBe(`HTTP 200 OK\ncontent-type: ${type}\n\n${text}`)
})

test('binary data is not shown, and a long error is cut between words', async () => {
  const { url } = await serve(({ n }) =>
    n === 1 ? { body: '%PDF-1.7 pages' } : { status: 404, body: `${'no '.repeat(330)}token-0123456789-end` },
  )
  const { ask, failure } = bench([{ url }])
  expect(await ask(url)).toMatch(/binary data.*save_to/)
  expect((await failure(url)).message).toMatch(/^HTTP 404 Not Found\n\n(no )+… \(cut short\)$/)
})

test('a preview shows the request without header values, and lapses with the file', async () => {
  const url = 'https://vendor.example/api'
  const { tool, root } = bench([{ url, headers: { 'X-Key': 'secret-1' } }], { files })
  const action = await tool.prepare({
    url: `${url}/x/../%70ay#top`,
    method: 'POST',
    body: '{"eur":4200}',
    ...SAVE,
  })
  expect(action.subject).toEqual({
    kind: 'request',
    method: 'POST',
    url: `${url}/pay`,
    standsFor: 'write_file',
    writes: ['table.json'],
  })
  const preview = await action.preview()
  expect(preview.text).toMatch(/replace table.json[^]*POST \S+\/api\/pay[^]*x-key[^]*\n\n{"eur":4200}$/)
  expect(JSON.stringify(preview)).not.toContain('secret-1')
  expect(action.undo).toEqual({ impossible: expect.stringContaining('vendor.example') })
  expect(await action.preview()).toEqual(preview)
  write(root, { 'table.json': 'typed by hand' })
  expect((await action.preview()).binding).not.toBe(preview.binding)
  expect((await tool.prepare({ url })).undo).toBe('changes nothing')
})
