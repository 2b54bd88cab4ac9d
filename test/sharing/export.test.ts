import fs from 'node:fs'
import { expect, test } from 'vitest'
import { cellOf } from '../../src/main/review/export/csv.ts'
import { exportRun } from '../../src/main/review/export/export.ts'
import { corner } from '../documents/samples.ts'
import { call, say, scene } from '../support/scene.ts'

const MARKUP = '</pre></title><script>alert(1)</script><img src="x" onerror=alert(1)>'
const PICTURE = corner().pngSync()

test('the page holds the whole run, its picture and its head, and all text stays text', async () => {
  const s = await scene({
    files: { 'note.txt': MARKUP, 'scan.png': PICTURE },
    task: { name: MARKUP, prompt: MARKUP },
    script: [
      call('write_file', { path: '<b>.txt', content: `43.8 ${MARKUP}` }),
      call('read_file', { path: 'note.txt' }),
      call('read_file', { path: 'scan.png' }),
      call('report_unknown', { item: MARKUP, why: MARKUP }),
      say(MARKUP),
    ],
  })
  const { run, head } = await s.run()
  const { name, text } = await exportRun(s.host, run, 'html')
  expect(name).toMatch(/^[\w-]+\.html$/)
  expect(text).not.toMatch(/<script|<img src="x"|<b>\.txt|(src|href)="(?!#|data:image)/)
  for (const part of [
    head,
    'default-src &#39;none&#39;',
    'src="data:image/',
    'Value with no source',
    'id="step-5"',
  ])
    expect(text).toContain(part)
  await expect(exportRun(s.host, run, 'csv')).rejects.toThrow('no items')
})

test.each([
  '=1+1',
  ' @SUM(A1)',
  '-2',
  '+353',
  '\tx',
  '007',
  '1e5',
  '2026-03-06',
  'MARCH1',
  '3/4',
  'true',
  "'a",
])('a spreadsheet is told that %j is text', (text) => expect(cellOf(text)).toBe(`"'${text}"`))

test('the command writes both files, and replaces none that it was not given', async () => {
  const s = await scene({
    files: { '007': 'a', 'é, "b".txt': 'b' },
    task: { items: { files: '*', max_unknown: 1 } },
    script: [
      call('move_file', { from: 'é, "b".txt', to: 'b_43.8kg.txt' }),
      call('report_unknown', { item: '007', why: '=A1' }),
    ],
  })
  const { run } = await s.run()
  const { lines } = await s.cli('export', run, '--html', 'a.html', '--csv', 'a.csv', '--json')
  expect(lines.map(({ file }) => fs.existsSync(file))).toEqual([true, true])
  expect(fs.readFileSync(`${s.root}/a.csv`, 'utf8').split('\r\n')).toEqual([
    '\ufeffitem,status,path,output,why,step,flags,disputed,not_found,not_checked,found,corrected,applied',
    `"'007","unknown","'007","","'=A1",2,"",0,0,0,0,0,""`,
    expect.stringMatching(
      /^"é, ""b"".txt","done","b_43.8kg.txt","","",1,"43.8 was not found in .*",0,1,0,0,0,"yes"$/s,
    ),
    '',
  ])
  expect((await s.cli('export', run)).code).toBe(0)
  expect(await s.cli('export', run)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already exists'),
  })
})
