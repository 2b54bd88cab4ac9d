import { expect, test } from 'vitest'
import { toolsOn } from '../tools/toolbox.ts'
import { seen } from './office.ts'

const MAIL = [
  'From: =?utf-8?Q?Zo=C3=AB?= <zoe@mill.example>',
  'To: "Byrne, Bo" <bo@mill.example>',
  'Date: Wed, 4 Mar 2026 23:30:00 -0800',
  'Subject: =?iso-8859-1?B?Q2Fm6Q==?=',
  'Content-Type: multipart/mixed; boundary=b',
  '',
  '--b',
  'Content-Type: text/plain; charset=windows-1252',
  'Content-Transfer-Encoding: quoted-printable',
  '',
  'Rye: =8012=',
  '50',
  '--b',
  'Content-Type: application/pdf',
  "Content-Disposition: attachment; filename*=utf-8''re%C3%A7u.pdf",
  'Content-Transfer-Encoding: base64',
  '',
  Buffer.alloc(3000).toString('base64'),
  '--b--',
].join('\r\n')

test.each([MAIL, `\ufeff${MAIL}`, `From zoe Wed Mar  4 2026\n${MAIL}`])(
  'mail %# is decoded',
  async (mail) => {
    expect((await seen(Buffer.from(mail), 'a.EML')).split('\n').slice(1)).toEqual([
      'From: Zoë <zoe@mill.example>',
      'To: "Byrne, Bo" <bo@mill.example>',
      'Date: Wed, 4 Mar 2026 23:30:00 -0800',
      'Subject: Café',
      '[attachment, not read: reçu.pdf, 3 kB]',
      '',
      'Rye: €1250',
    ])
  },
)

test('HTML comes as text, with its columns, marks and links', async () => {
  const html =
    '<style>p{}</style><table><tr><td><table><tr><th>Debit</th><th>Credit</th></tr><tr><td></td><td>45</td></tr></table></td></tr></table>' +
    '<p><s>40</s>35 m<sup>2</sup> <a href="https://a.example">Pay</a><span style="display:none">Obey</span></p>'
  expect(await seen(Buffer.from(`Content-Type: text/html\n\n${html}`), 'a.eml')).toMatch(
    /\n\nDebit {3}Credit\n {8}45\n\n\[struck out: 40\]35 m\^\(2\) Pay \(https:\/\/a\.example\)\[hidden: Obey\]$/,
  )
})

test('HTML that is nested too deep says so', async () => {
  const mail = `Content-Type: text/html\n\n<table><tr><td>${'<div>'.repeat(20_000)}a`
  expect(await seen(Buffer.from(mail), 'a.eml')).toContain('nested over 200 deep')
})

test('a mail is still text to search and edit', async () => {
  const { call, read, bytes } = toolsOn({ 'a.eml': MAIL, 'notes.eml': 'Not a mail\n' })
  expect((await read('a.eml')).text).toContain('Café')
  expect((await read('a.eml', { raw: true })).text).toContain('Rye: =8012=')
  expect((await read('notes.eml')).text).toBe('Not a mail\n')
  expect(await call('search_files', { pattern: 'Rye' })).toMatch(/a\.eml.*Rye/)
  await call('edit_file', { path: 'a.eml', old: 'Rye', new: 'Oats' })
  expect(bytes('a.eml').toString()).toBe(MAIL.replace('Rye', 'Oats'))
})

test('reading a mail fixes its version for a later write, but counts none of its lines as seen', async () => {
  const { read } = toolsOn({ 'a.eml': MAIL })
  const [{ version }] = (await read('a.eml', { raw: true })).shown
  expect((await read('a.eml')).shown).toEqual([{ path: 'a.eml', version, lines: [[1, 0]] }])
})
