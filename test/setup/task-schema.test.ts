import fs from 'node:fs'
import { Ajv } from 'ajv'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { taskJsonSchema } from '../../scripts/task-schema/generate.ts'
import { check } from '../../src/main/config/problems.ts'
import { taskSchema } from '../../src/shared/task/task.ts'
import { scene } from '../support/scene.ts'

const shipped = JSON.parse(fs.readFileSync('resources/task.schema.json', 'utf8'))
const validate = new Ajv().compile(shipped)
const verdictsOn = (yaml) => {
  const task = { folder: 'scans', prompt: 'Rename them.', ...parse(yaml) }
  return { editor: validate(task), nightdesk: 'value' in check(taskSchema, task) }
}

test('the shipped schema is current; `npm run schema` writes it again', () => {
  expect(shipped).toEqual(taskJsonSchema())
})

test('`nightdesk schema` prints it', async () => {
  const { cli } = await scene()
  expect(JSON.parse((await cli('schema')).stdout)).toEqual(shipped)
})

test.each(fs.globSync('resources/examples/*/task.yaml'))('%s fits', (file) => {
  validate(parse(fs.readFileSync(file, 'utf8')))
  expect(validate.errors).toBeNull()
})

test.each([
  'limits: { usd: $5, tokens: 2M, steps: "20,000", time: 1h 30m, approval_wait: never }',
  'limits: { usd: 0.5, steps: 20, context: 150k }',
  'limits:\nprotect:\nmodel:',
  'folder: 2026\nname: Résumé 東京\nversion: 1',
  'price: { input: 0, output: "0,50" }',
  'staged: yes\nredact: email\nprotect: [2025, a/**]',
  'permissions: { ask: edit_file, allow: [move_file] }',
  'done_when: { command: true }',
  'items: { files: "*.jpg", max_unknown: " 10 %", separately: true }',
  'items: { files: "*.jpg", max_unknown: 0 }',
  'mcpServers: { stock: { command: node, args: [server.js, 8080], env: { PORT: 1 } } }',
  'notify: { webhook: "HTTPS://example.com/x", heartbeat: "${BEAT}" }',
  'network: { url: "https://example.com/é/" }',
])('both take %j', (yaml) => {
  expect(verdictsOn(yaml)).toEqual({ editor: true, nightdesk: true })
})

test.each([
  'limts: {}',
  'prompt:',
  'limits: { usd: lots }',
  'limits: { steps: 0 }',
  'limits: { time: 90 }',
  'effort: huge',
  'redact: [name]',
  'protect: { a: b }',
  'done_when: { comand: x }',
  'items: { renamed_to: x }',
  'done_when: [{ comand: x }]',
])('both refuse %j', (yaml) => {
  expect(verdictsOn(yaml)).toEqual({ editor: false, nightdesk: false })
})
