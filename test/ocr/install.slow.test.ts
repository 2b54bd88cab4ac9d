import fs from 'node:fs'
import path from 'node:path'
import { expect, test, vi } from 'vitest'
import { stringify } from 'yaml'
import { installWeights } from '../../src/main/ocr/install.ts'
import { bytesOf, PUBLISHED } from '../../src/main/ocr/published.ts'
import { sha256 } from '../../src/main/store/blobs.ts'
import { weightsIn } from '../support/ocr.ts'
import { scene, scratch } from '../support/scene.ts'
import { serve } from '../support/server.ts'

/** A hub that, like the real one, sends each download on to another address. */
async function setUp(send = (body, _response): object | void => ({ body })) {
  const weights = weightsIn(scratch())
  const read = (name) => fs.readFileSync(path.join(weights, name))
  const keys = read('keys.txt').toString()
  const files = {
    'det.onnx': read('det.onnx'),
    'rec.onnx': read('rec.onnx'),
    'keys.txt': Buffer.from(stringify({ PostProcess: { character_dict: keys.split('\n') } })),
  }
  const store = await serve(({ url }, response) =>
    url === '/rec.onnx' ? send(files['rec.onnx'], response) : { body: files[url.slice(1)] },
  )
  const hub = await serve(({ url }) => ({ status: 302, headers: { location: store.url + url } }))
  const s = await scene({ env: { HF_ENDPOINT: `${hub.url}/` } })
  const release = Object.fromEntries(
    Object.entries(files).map(([name, bytes]) => [
      name,
      { path: name, bytes: bytes.length, sha256: sha256(bytes) },
    ]),
  )
  return { s, hub, keys, release }
}

const ocrLine = async (s) => (await s.call('doctor')).find(({ name }) => name === 'OCR')

test('a download is counted as it comes, used once it is whole, and can be mended', async () => {
  const { s, hub, keys, release } = await setUp()
  expect(await ocrLine(s)).toMatchObject({
    status: 'warning',
    detail: expect.stringContaining('ocr install'),
  })
  let received = 0
  await installWeights(s.home, release, (bytes) => (received += bytes))
  expect([received, (await ocrLine(s)).status]).toEqual([bytesOf(release), 'ok'])
  const list = path.join(s.home, 'ocr/weights/keys.txt')
  expect(fs.readFileSync(list, 'utf8')).toBe(keys)

  expect((await s.cli('ocr', 'install', '--json')).summary.state).toBe('ready')
  expect(hub.hits).toHaveLength(3)

  fs.writeFileSync(list, 'a')
  expect((await ocrLine(s)).status).toBe('failed')
  await installWeights(s.home, release, () => undefined)
  expect([(await ocrLine(s)).status, fs.readdirSync(path.join(s.home, 'ocr'))]).toEqual(['ok', ['weights']])
})

test.each<[string, (body: Buffer, response) => object | void, RegExp]>([
  ['a changed byte', (body) => ({ body: Buffer.from(body).fill(7, 5000, 5001) }), /SHA-256 differs/],
  ['too much', (body) => ({ body: Buffer.concat([body, body]) }), /it sent more than/],
  ['a refusal', () => ({ status: 403 }), /answer was 403/],
  ['a cut', (body, response) => void response.write(body.subarray(0, 9), () => response.destroy()), /closed/],
])('after %s nothing is installed', async (_what, send, cause) => {
  const { s, release } = await setUp(send)
  await expect(installWeights(s.home, release, () => undefined)).rejects.toThrow(cause)
  expect([(await s.call('ocr')).state, (await s.call('storage')).ocrBytes]).toEqual(['absent', 0])
})

test('two who ask at once share a download of the published files, and see its progress', async () => {
  let answer
  const hub = await serve((_hit, response) => void (answer = response).write('12345'))
  const s = await scene({ env: { HF_ENDPOINT: hub.url } })
  const both = Promise.allSettled([s.call('installOcr'), s.call('installOcr')])
  await expect.poll(() => s.call('ocr')).toMatchObject({ state: 'installing', receivedBytes: 5 })
  answer.end()
  expect((await both).map(({ status }) => status)).toEqual(['rejected', 'rejected'])
  expect(hub.hits.map(({ url }) => url)).toEqual([`/${PUBLISHED['det.onnx'].path}`])
  expect(await s.cli('ocr')).toMatchObject({ code: 3, stdout: expect.stringContaining('not installed') })

  vi.stubEnv('NIGHTDESK_OCR_MODELS', s.folder)
  await expect(s.call('installOcr')).rejects.toThrow('unset NIGHTDESK_OCR_MODELS')
})
