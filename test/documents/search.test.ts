import { expect, test } from 'vitest'
import { call as callOf, scene } from '../support/scene.ts'
import { failure, toolsOn } from '../tools/toolbox.ts'
import { corner, docx, fixture, pdf, xlsx } from './samples.ts'

const paragraphs = (...texts: string[]) =>
  docx(texts.map((text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`).join(''))
const row = (number: number, text: string) =>
  `<row r="${number}"><c t="inlineStr"><is><t>${text}</t></is></c></row>`
const filler = Array.from({ length: 3000 }, (_, n) => `Nothing of note in line ${n}`)

test('a match in a document names a place that read_file goes to', async () => {
  const { call, read } = toolsOn({
    'a.docx': await paragraphs(...filler, 'Rye 1'),
    'b.pdf': pdf([['[Page 9]'], ...filler.slice(0, 60).map((line) => [line]), ['Oats', 'Rye 2']]),
    'c.xlsx': await xlsx(filler.map((text, n) => row(n + 1, text)).join('') + row(5000, 'Rye 3')),
    'd.csv': 'BMW,Rye 4\n',
    'e.eml': `Subject: Order\nContent-Transfer-Encoding: base64\n\n${btoa('Rye 5')}\n`,
  })
  const lines = (await call('search_files', { pattern: 'Rye' })).split('\n')
  expect(lines).toEqual([
    'a.docx:3001: Rye 1',
    'b.pdf:page 62: Rye 2',
    expect.stringMatching(/^c\.xlsx:sheet "Stock" row 5000: .*Rye 3$/),
    'd.csv:1: BMW,Rye 4',
    expect.stringMatching(/^e\.eml:\d+: Rye 5$/),
  ])
  expect((await read('a.docx', { offset: 3001 })).text).toMatch(/^Rye 1/)
  expect((await read('b.pdf', { offset: 62 })).text).toContain('Rye 2')
  expect((await read('c.xlsx', { sheet: 'Stock', range: '5000:5000' })).text).toContain('Rye 3')
  expect((await read('e.eml', { offset: Number(lines[4].split(':')[1]) })).text).toMatch(/^Rye 5/)
})

test('context and names_only work in documents', async () => {
  const { call } = toolsOn({ 'a.pdf': pdf([['Oats', 'Rye', 'Corn', 'Rice']]) })
  expect(await call('search_files', { pattern: 'Rye', context: 1 })).toBe(
    'a.pdf:page 1- Oats\na.pdf:page 1: Rye\na.pdf:page 1- Corn',
  )
  expect(await call('search_files', { pattern: 'R', names_only: true })).toBe('a.pdf')
})

test('what could not be searched is named, with the cause', async () => {
  const { call } = toolsOn({
    'a.pdf': pdf([['Rye']]).subarray(0, 300),
    'b.pdf': fixture('locked.pdf'),
    'c.pdf': fixture('five-scans.pdf'),
    'd.png': corner().pngSync(),
    'e.pdf': pdf([['Rye']]),
  })
  expect((await call('search_files', { pattern: 'Rye' })).split('\n')).toEqual([
    'e.pdf:page 1: Rye',
    expect.stringMatching(/Cannot search a\.pdf: it is damaged/),
    expect.stringMatching(/Cannot search b\.pdf: .*password/),
    expect.stringMatching(/no text to search in c\.pdf, pages 1, 2, 3, 4, 5\./),
    '[Not searched: 1 picture.]',
  ])
  await expect(call('search_files', { pattern: 'Rye', path: 'b.pdf' })).rejects.toMatchObject(
    failure(/password/),
  )
})

test('many documents that cannot be searched leave room for the matches', async () => {
  const broken = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`${n}.pdf`, '%PDF-1.4\n']))
  const text = await toolsOn({ ...broken, 'z.txt': filler.join('\n') }, 4000).call('search_files', {
    pattern: 'note',
  })
  expect(text).toMatch(/^z\.txt:1: [^]*More follow[^]*\d+ other documents/)
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(4000)
})

test('a document that a rule keeps from read_file is neither searched nor named', async () => {
  const s = await scene({
    files: {
      'pay/a.pdf': pdf([['wage canary']]),
      'pay/canary.pdf': '%PDF-1.4\n',
      'b.pdf': pdf([['wage open']]),
    },
    task: { permissions: { deny: ['read_file(pay/**)'] } },
    script: [callOf('search_files', { pattern: 'wage' })],
  })
  await s.run()
  expect(s.resultsOf(1)[0].text).toContain('b.pdf:page 1: wage open')
  expect(s.api.turns[1].raw).not.toContain('canary')
})
