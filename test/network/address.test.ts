import path from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { normalAddress, placeHolding } from '../../src/main/network/address.ts'

const ORIGIN = 'https://vendor.example'
const places = ['/api/', '/api/admin'].map((listed) => ({ listed, base: normalAddress(ORIGIN + listed) }))
const holder = (url) => placeHolding(places, normalAddress(url))?.listed

test.each([
  ['/api', '/api/'],
  ['/api/orders?next=../../x#top', '/api/'],
  ['/api/group%2Fproject', '/api/'],
  ['/api/100%25/größe', '/api/'],
  ['/api/administrators', '/api/'],
  ['/api/admin/users', '/api/admin'],
  ['/api/%61dmin', '/api/admin'],
  ['/api/x/../admin', '/api/admin'],
])('%s belongs to %s', (rest, listed) => {
  expect(holder(ORIGIN + rest)).toBe(listed)
})

test.each([
  '/',
  '/apiary',
  '/api/../x',
  '/api/%2e%2E/x',
  '/api/..%2fx',
  '/api/..%5Cx',
  '/api\\..\\x',
  '/api/..;/x',
  '/api/%252e%252e/x',
  '/api/%c0%ae%c0%ae/x',
  '/api/.\t./x',
  '/api%2Fx',
  '/api//admin',
  '/api/admin%2Fx',
  '/api/ADMIN',
  '/api/admin;v=1',
  '.other.example/api/',
  ':8443/api/',
  '@other.example/api/',
])('%s is not listed', (rest) => {
  expect(holder(ORIGIN + rest)).toBeUndefined()
})

test('the scheme counts, credentials are refused, and case and the default port do not matter', () => {
  for (const start of ['http://', 'https://ann:pw@', 'blob:https://']) {
    expect(holder(`${start}vendor.example/api/`)).toBeUndefined()
  }
  expect(holder('HTTPS://Vendor.Example:443/api/x')).toBe('/api/')
})

test('a listed address stays below its entry however often a server decodes it', async () => {
  const piece = fc.constantFrom('/', '\\', '.', '..', '%2e', '%2F', '%5c', '%252e', '%252f', 'api', 'x', ';')
  let listed = 0
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 8 }), async (pieces) => {
      const url = normalAddress(`${ORIGIN}/api/${pieces.join('')}`)
      if (!placeHolding(places, url)) return
      listed++
      for (let seen = url.pathname, round = 0; round < 3; round++, seen = decodeURIComponent(seen)) {
        expect(path.posix.resolve(seen.replaceAll('\\', '/'))).toMatch(/^\/api(\/|$)/)
      }
    }),
    { seed: 3, numRuns: 2000 },
  )
  expect(listed).toBeGreaterThan(500)
})
