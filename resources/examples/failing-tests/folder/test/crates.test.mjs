import assert from 'node:assert/strict'
import { test } from 'node:test'
import { cratesFor } from '../src/crates.mjs'

await test('full crates', () => assert.equal(cratesFor(96), 2))

await test('what is left over needs a crate too', () => assert.equal(cratesFor(100), 3))
