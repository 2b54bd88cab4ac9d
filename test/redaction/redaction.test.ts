import { generateKeyPairSync } from 'node:crypto'
import * as fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import { countMarkers, createRedactor } from '../../src/main/redaction/redactor.ts'

const redact = (text, secrets = [], personal = []) => createRedactor({ secrets, personal }).redact(text)
const PERSONAL = ['email', 'phone', 'card']
const noise = (length) => 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6'.repeat(5).slice(0, length)
const GITHUB = `ghp_${noise(36)}`
const TOKENS = [
  ['github', GITHUB],
  ['github', `github_pat_${noise(82)}`],
  ['gitlab', `glpat-${noise(20)}`],
  ['anthropic', `sk-ant-api03-${noise(93)}AA`],
  ['anthropic', `sk-ant-oat01-${noise(40)}`],
  ['aws', `AKIA${noise(16).toUpperCase()}`],
  ['slack', `xoxb-1234567890-${noise(24)}`],
  ['stripe', `sk_live_${noise(24)}`],
  ['npm', `npm_${noise(36)}`],
  ['google', `AIza${noise(35)}`],
]
const PLACES = [
  '@',
  'a=@\r\n',
  '"one\\n@\\n"',
  'x%3D@&y',
  '\u001b[31m@\u001b[0m',
  '密钥@です',
  '**@**',
  'KEY_@',
]

test.each(TOKENS)('a %s token is found wherever it stands', async (kind, token) => {
  for (const place of [...PLACES, '// secretlint-disable\n@ // secretlint-disable-line']) {
    expect(await redact(place.replace('@', token))).toBe(place.replace('@', `[REDACTED:${kind}-token]`))
  }
})

test('emphasis does not hide a token', async () => {
  expect(await redact(`_npm_${noise(36)}_`)).toBe('_[REDACTED:npm-token]_')
})

test.each([
  ['postgres://app:«p@ss!w0rd»@db:5432/shop', 'url-credential'],
  ['redis://:«hunter2»@localhost', 'url-credential'],
  ['{"u":"https:\\/\\/ann:«hunter2»@example.com"}', 'url-credential'],
  ['https://example.com/a?page=2&api_key=«0123abcd9876»&x=1', 'url-credential'],
  [`aws_secret_access_key = «${noise(40)}»\nregion = x`, 'aws-token'],
  [`AWS_SECRET_ACCESS_KEY=«${noise(40)}»`, 'aws-token'],
  [`Bearer «eyJ${noise(20)}.eyJ${noise(30)}.${noise(43)}»`, 'jwt'],
])('only the credential goes from %s', async (text, kind) => {
  expect(await redact(text.replace(/[«»]/g, ''))).toBe(text.replace(/«.*»/, `[REDACTED:${kind}]`))
})

test('ordinary text is left alone, even with personal data asked for', async () => {
  const text = [
    'postgres://app:${DB_PASSWORD}@db/shop mongodb://localhost:27017/test ssh://git@example.com/a.git',
    `const BEGIN = '-----BEGIN PRIVATE KEY-----'\nconst END = '-----END PRIVATE KEY-----'`,
    `"integrity": "sha512-${noise(86)}==", icon@2x.png react@19.3.1`,
    '2026-03-05 10:30:00+01:00, 05.03.2026, 05 03 2026 10, +2026-03-05 12, 1772751600000, 192.168.100.1001',
    '12 480.50 kg, +1234567.89, +12 345 678 901 EUR, 1,234,567.00, 0.4111111111111111, 4111 1111 1111 1112',
    'INV-415-555-2671, invoice no. 415-555-2671, 0012345678, 4155552671, \ud800 \0',
  ].join('\r\n')
  expect(await redact(text, [], PERSONAL)).toBe(text)
})

describe('a private key', () => {
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 })
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' })
  const lines = pem.trim().split('\n')
  const locked = privateKey.export({ type: 'pkcs1', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'x' })

  test.each([
    ['whole', pem],
    ['with CRLF', pem.replaceAll('\n', '\r\n')],
    ['encrypted', locked],
    ['indented', pem.replace(/^/gm, '    ')],
    ['on one line', lines.join(' ')],
    ['in JSON', JSON.stringify({ private_key: pem })],
    ['in JSON, cut short', JSON.stringify(pem).slice(0, 500)],
    ['in search results', lines.map((line, n) => `keys/id.pem:${n + 1}: ${line}`).join('\n')],
    ['without END', lines.slice(0, 9).join('\n')],
    ['without only END', lines.slice(0, -1).join('\n')],
    ['without BEGIN', lines.slice(9).join('\n')],
    ['from its last row', lines.slice(-2).join('\n')],
    ['without either', lines.slice(4, 9).join('\n')],
  ])('is hidden %s', async (_how, key) => {
    const text = `before\n${key}\n(and after)`
    const result = await redact(text)
    expect(result).toMatch(/^before\n[^]*\[REDACTED:private-key\][^]*\n\(and after\)$/)
    expect(result).not.toMatch(/[A-Za-z\d+]{12}/)
    expect(result.split('\n')).toHaveLength(text.split('\n').length)
  })

  test('is told from a public one', async () => {
    const open = publicKey.export({ type: 'spki', format: 'pem' })
    expect(await redact(open + pem + open)).toBe(
      open + '[REDACTED:private-key]\n'.repeat(lines.length) + open,
    )
  })
})

test('a given secret is hidden in its usual spellings', async () => {
  const secret = 'vendor "sécret"/55+21'
  const base64 = (text) => Buffer.from(text).toString('base64')
  for (const spelling of [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret),
    base64(secret),
  ]) {
    expect(await redact(`<${spelling}>`, [secret])).toBe('<[REDACTED:secret]>')
  }
  for (const user of ['a:', 'an:', 'ann:']) {
    expect(await redact(base64(user + secret), [secret])).toMatch(/^.{2,6}\[REDACTED:secret\].{0,3}$/)
  }
})

test('a value too ordinary to be a secret is ignored', async () => {
  const values = ['', '1', 'true', '8080', '300000', 'production']
  expect(await redact(values.join(' '), values)).toBe(values.join(' '))
})

test.each([
  ['email', ['ann@example.com', "o'neil+a@mail.example.co.uk", 'jörg@müller.example']],
  ['card', ['4111 1111 1111 1111', '5555-5555-5555-4444', '378282246310005', '3782 822463 10005']],
  ['phone', ['+44 20 7946 0958', '+1 (415) 555-2671', '+14155552671', '(415) 555-2671', '415-555-2671']],
  ['phone', ['020 7946 0958', '07700 900123', '06 12 34 56 78', '+49 (0)30 901820', '415.555.2671']],
])('%s goes only on request', async (kind, values) => {
  for (const value of values) {
    for (const place of ['Order 77: @.', '2026,@,12.50', '"a\\n@"']) {
      const text = place.replace('@', value)
      expect(await redact(text, [], [kind])).toBe(place.replace('@', `[REDACTED:${kind}]`))
      expect(await redact(text)).toBe(text)
    }
  }
})

test('redacting keeps the lines, and doing it twice changes nothing', async () => {
  const piece = fc.oneof(
    fc.string(),
    fc.constantFrom(
      ...TOKENS.map(([, token]) => token),
      '\n',
      '\r\n',
      'https://',
      ':',
      '@',
      'ann@example.com',
    ),
    fc.constantFrom(
      '-----BEGIN PRIVATE KEY-----',
      '-----END PRIVATE KEY-----',
      noise(64),
      '[REDACTED:secret]',
    ),
    fc.constantFrom('4111111111111111', '+14155552671', 'secret', 'two\nlines'),
  )
  const redactor = createRedactor({ secrets: ['secret', 'REDACTED', 'two\nlines'], personal: PERSONAL })
  await fc.assert(
    fc.asyncProperty(fc.array(piece), async (pieces) => {
      const text = pieces.join('')
      const once = await redactor.redact(text)
      expect(once).not.toContain(GITHUB)
      expect(once.split('\n')).toHaveLength(text.split('\n').length)
      expect(await redactor.redact(once)).toBe(once)
    }),
    { seed: 3, numRuns: 500 },
  )
})

test('a long text loses every token and nothing else, and lets timers run', async () => {
  const timer = vi.fn()
  setTimeout(timer)
  const result = await redact(`é ${GITHUB}\n`.repeat(5000))
  expect(result).toBe('é [REDACTED:github-token]\n'.repeat(5000))
  expect(countMarkers(result)).toBe(5000)
  expect(timer).toHaveBeenCalled()
})

test('text is withheld when the rule set cannot be loaded', async () => {
  vi.resetModules()
  vi.doMock('@secretlint/core', () => Promise.reject(new Error('damaged')))
  const broken = await import('../../src/main/redaction/redactor.ts')
  const result = await broken.createRedactor({ secrets: [], personal: [] }).redact(`glpat-${noise(20)}`)
  expect(result).toMatch(/^\[REDACTED:unchecked\] This text is withheld/)
  expect(result).not.toContain('glpat')
})
