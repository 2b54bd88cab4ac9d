import * as fc from 'fast-check'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { findMatches, replaceMatches } from '../../src/main/workspace/text-edit.ts'
import { decodeText, encodeText, SAMPLE_BYTES, UnencodableText } from '../../src/main/workspace/text.ts'

const WESTERN = [
  'name;kg\nSeán Ó Dúill;4\nRené;7\n',
  '£££',
  'café',
  '£5',
  'hyvää päivää',
  'créée',
  'Temp: 4°C\n',
  'Price: £££\n',
  'restaurant,price\nIvy,£££\nPret,£\nDishoom,££\n',
  'date,item,price\n2025-01-03,Coffee,£2.50\n2025-01-04,Tea,£1.80\n',
  'CAFÉ DU MARCHÉ\nCrème brûlée  6,50 €\nTotal  6,50 €\n',
  'BMW,£500\nAudi,£400\n',
  '€ 12,50 – “paid”',
  'Größe;Maß\n',
  '¿Qué año?',
  'ação, coração',
  'Ærø på Sjælland',
  '12 m³ at 4°C ±1',
  'It’s 5µm, ½ off…',
  'MÜLLER;ÖZ',
  'Þórður',
  'Total£5\n',
  '1ª 2º',
  'Seán Ó Dúill;4\nRené;7\nZoë Müller;£3\n'.repeat(40),
]

test.each([
  ...WESTERN.map((text) => ['windows-1252', text]),
  [
    'windows-1250',
    'Příliš žluťoučký kůň úpěl ďábelské ódy. Dodávka zboží byla přijata na sklad a při převzetí se zjistilo, že je vše v pořádku.\n'.repeat(
      3,
    ),
  ],
  ['windows-1251', 'имя;кг\nИванов;4\n'],
  ['windows-1251', 'Поставка товара была принята на склад, и при проверке оказалось, что всё в порядке.'],
  ['koi8-r', 'Поставка товара была принята на склад, и при проверке оказалось, что все в порядке.'],
  [
    'windows-1253',
    'Η παράδοση των προϊόντων έγινε στην αποθήκη και όλα ήταν σε καλή κατάσταση για την πώληση.',
  ],
  ['shift_jis', '名前,重さ\nさくら,4\n山田太郎,7\n'],
  ['shift_jis', '納品書の内容を確認しました。商品はすべて倉庫に届いています。'],
  ['euc-kr', '납품서의 내용을 확인했습니다. 모든 상품이 창고에 도착했습니다.'],
  ['gbk', '我们已经确认了送货单的内容，所有的商品都已经到达仓库。'],
  ['big5', '我們已經確認了送貨單的內容，所有的商品都已經到達倉庫。'],
  ['utf-8', 'the cost of the thing and the rest of the order is in the region of £5 for the time being'],
  ['utf-8', 'Seán 🦪'],
  ['utf-8', '\ufeffSeán'],
  ['utf-8', '\u001b[31mred\u001b[0m\n'],
  ['utf-8', `Seán\0${' and so on'.repeat(10)}`],
  ['utf-16le', '\ufeff名前'],
  ['utf-16be', '\ufeffSeán'],
  ['utf-32le', '\ufeffSeán'],
])('%s: %j is read and written back', (encoding, text) => {
  const bytes = iconv.encode(text, encoding)
  const decoded = decodeText(bytes)!
  expect(decoded.text).toBe(text.replace('\ufeff', ''))
  expect(encodeText(decoded.text, decoded.form)).toEqual(bytes)
})

test.each([
  '00ff0d0a',
  'ffd8ffe0000102',
  '504b030414000000',
  '255044462d312e370a',
  '00000000',
  '0100020003000400',
  '53006500e1006e00',
])('%s is binary', (hex) => {
  expect(decodeText(Buffer.from(hex, 'hex'))).toBeUndefined()
})

test('a stray byte does not make UTF-8 something else', () => {
  expect(decodeText(Buffer.concat([Buffer.from('Seán Ó Dúill '), Buffer.of(0xe9)]))?.text).toBe(
    'Seán Ó Dúill \ufffd',
  )
})

test.each([0, 1, 2, 3])('valid UTF-8 is UTF-8 when the sample ends %i bytes into a character', (shift) => {
  const text = `£${'the end '.repeat(SAMPLE_BYTES / 8).slice(2 + shift)}🦪 and so on`
  expect(decodeText(Buffer.from(text))).toEqual({ text, form: { encoding: 'utf-8', bom: false } })
})

test('whatever is guessed, an edit leaves every other byte or is refused', async () => {
  const others = fc.uint8Array({ min: 0x20, maxLength: 30 })
  const property = fc.property(others, others, (head, tail) => {
    const file = (weight: string) => Buffer.concat([head, Buffer.from(`\n\n\n\nkg;${weight}\n`), tail])
    const decoded = decodeText(file('4'))!
    const [match] = findMatches(decoded.text, 'kg;4', 1)
    try {
      expect(replaceMatches(file('4'), decoded, [match], 'kg;50')).toEqual(file('50'))
    } catch (error) {
      if (!(error instanceof UnencodableText)) throw error
    }
  })
  await fc.assert(property, { seed: 1, numRuns: 500 })
})

test('a character that the encoding lacks is refused by name', () => {
  expect(() => encodeText('Łódź', { encoding: 'windows-1252', bom: false })).toThrow(/"Ł" \(U\+0141\)/)
})
