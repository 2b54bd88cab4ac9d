// What a command loads, in its own process and in any that it starts.
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { call, say, scene, scratch } from '../support/scene.ts'

/** By what their modules' paths hold. Every run has the shape of `edit_sheet`'s input, and the names of MCP rules. */
const PARTS = {
  OCR: /main\/ocr\/|onnxruntime/,
  sheets: /main\/documents\/(workbook\/|sheet-edit\/(?!messages))|@formulajs|@borgar|numfmt/,
  PDF: /main\/documents\/pdf\/|unpdf|pdf-lib/,
  'other documents':
    /decoder\.worker|zip\.js|saxes|postal-mime|html-to-text|heic-decode|@napi-rs\/(image|canvas)/,
  MCP: /main\/mcp\/(?!names|rules)|@modelcontextprotocol/,
  Anthropic: /protocols\/anthropic|@anthropic-ai\/sdk/,
  OpenAI: /protocols\/(chat-completions|responses)|node_modules\/openai/,
  'the sandbox': /@anthropic-ai\/sandbox-runtime/,
  'JSON Schema': /node_modules\/ajv/,
  'telling encodings': /node_modules\/chardet/,
  'converting text': /node_modules\/iconv-lite/,
  'the loop': /main\/(engine\/loop|tools\/built-in)|node_modules\/(unbash|re2js)/,
}

async function partsLoadedBy(args, options) {
  const list = path.join(scratch(), 'modules')
  const env = {
    NODE_OPTIONS: `--import ${new URL('list-modules.js', import.meta.url).href}`,
    MODULE_LIST: list,
  }
  const s = await scene({ ...options, env })
  if (!options) fs.rmSync(path.join(s.home, 'settings.yaml'))
  const { code, stderr } = await s.cli(...args)
  expect([code, stderr]).toEqual([0, ''])
  const loaded = fs.readFileSync(list, 'utf8')
  expect(loaded).toContain('better-sqlite3')
  return Object.keys(PARTS).filter((name) => PARTS[name].test(loaded))
}

test('listing runs loads nothing that a run needs', async () => {
  expect(await partsLoadedBy(['runs'])).toEqual([])
})

test.each([
  ['Anthropic', null],
  ['OpenAI', {}],
])('a run on plain text loads no provider but %s, and no reader of documents', async (provider, chat) => {
  const script = [
    call('read_file', { path: 'a.txt' }),
    call('write_file', { path: 'b.txt', content: 'Two' }),
    say(),
  ]
  const parts = await partsLoadedBy(['run', 'task.json'], { files: { 'a.txt': 'One' }, script, chat })
  expect(parts).toEqual([provider, 'converting text', 'the loop'])
})
