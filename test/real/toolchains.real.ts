// Programs that keep their settings in /etc, in the sandbox.
import { expect, test } from 'vitest'
import { isOnPath } from '../../bin/launcher/programs.js'
import { boxed } from '../sandbox/boxed.ts'

const files = {
  'rows.csv': 'item,price\ntea,3\n',
  'note.txt': 'Good night\n',
  'Hello.java':
    'class Hello { public static void main(String[] a) { System.out.print(java.util.UUID.randomUUID()); } }',
  'page.tex': String.raw`\documentclass{article}\begin{document}Good night\end{document}`,
}

test.for([
  [
    'soffice',
    'soffice --headless --convert-to xlsx rows.csv && soffice --headless --convert-to csv --outdir back rows.xlsx && cat back/rows.csv',
    /tea,3/,
  ],
  ['soffice', 'soffice --headless --convert-to pdf rows.csv && head -c 5 rows.pdf', /%PDF-/],
  ['java', 'java Hello.java', /^[\da-f-]{36}/],
  ['mvn', 'mvn --version', /Apache Maven/],
  ['fc-match', 'fc-match serif', /\.[ot]tf/],
  ['convert', 'convert -size 80x20 label:night a.png && head -c 4 a.png', /PNG/],
  [
    'gs',
    "gs -q -sDEVICE=pdfwrite -o a.pdf -c '/Times-Roman findfont setfont 0 0 moveto (a) show showpage' && head -c 5 a.pdf",
    /%PDF-/,
  ],
  ['Rscript', "Rscript -e 'cat(6 * 7)'", /42/],
  ['pdflatex', 'pdflatex page.tex && head -c 5 page.pdf', /%PDF-/],
])('%s works: %s', async ([program, command, printed], { skip }) => {
  if (!isOnPath(program)) skip(`${program} is not installed`)
  const { text } = await (await boxed({ files })).sh(command)
  expect(text).toMatch(printed)
})

test('the files in which they keep passwords are not shown', async () => {
  const kept =
    '/etc/{shadow,npmrc,pip.conf,maven/settings.xml,java*/management/*.password,R/Renviron.site,libreoffice/registry/*ldap*.xcd}'
  const { text } = await (await boxed()).sh(`bash -c 'ls -d /etc/passwd ${kept} 2>/dev/null; true'`)
  expect(text.trim()).toBe('/etc/passwd')
})
