import fs from 'node:fs'
import { expect, test } from 'vitest'
import { MAX_DIAGNOSTIC_BYTES } from '../../src/main/store/diagnostics.ts'
import { KEY, scene } from '../support/scene.ts'

test('doctor names the log, which tells of a run and holds no secret or address', async () => {
  const s = await scene()
  const { diagnostics } = s.host.store
  const { run } = await s.run()
  diagnostics.write(`Refused ${KEY} for ann@example.com\n2026-01-01 a forged entry`)
  await diagnostics.flush()
  const text = fs.readFileSync(diagnostics.file, 'utf8')
  expect(text).toContain(`Run ${run} ended answered.`)
  expect(text).toMatch(/Refused \[REDACTED.*\] for \[REDACTED.*\]\n {2}2026-01-01/)
  expect(text).not.toMatch(new RegExp(`${KEY}|ann@`))
  expect(fs.statSync(diagnostics.file).mode & 0o777).toBe(0o600)
  expect(JSON.stringify(await s.call('readiness'))).toContain(diagnostics.file)
})

test('a full log takes the place of the one before it', async () => {
  const { diagnostics } = (await scene()).host.store
  fs.writeFileSync(`${diagnostics.file}.1`, 'oldest')
  fs.writeFileSync(diagnostics.file, 'x'.repeat(MAX_DIAGNOSTIC_BYTES))
  diagnostics.write('newest')
  await diagnostics.flush()
  expect(fs.statSync(`${diagnostics.file}.1`).size).toBe(MAX_DIAGNOSTIC_BYTES)
  expect(fs.readFileSync(diagnostics.file, 'utf8')).toMatch(/^\S+ \[\d+\] newest\n$/)
})
