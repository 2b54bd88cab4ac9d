import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { decodeText, encodeText } from '../../src/main/workspace/text.ts'

const WESTERN = [
  'name;kg\nSeán Ó Dúill;4\nRené;7\n',
  'café',
  '£5',
  '€ 12,50 – “paid”',
  'Größe;Maß\n',
  '¿Qué año?',
  'ação, coração',
  'Ærø på Sjælland',
  '12 m³ at 4°C ±1',
  'It’s 5µm, ½ off…',
  'hyvää päivää',
  'MÜLLER;ÖZ',
  'Þórður',
  'créée',
  'Total£5\n',
  '1ª 2º',
  'Seán Ó Dúill;4\nRené;7\nZoë Müller;£3\n'.repeat(40),
]

test.each([
  ...WESTERN.map((text) => ['windows-1252', text]),
  ['windows-1250', 'Zażółć gęślą jaźń. Dostawa węgla została opłacona.'],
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
  ['shift_jis', '名前,重さ\nさくら,4\n'],
  ['shift_jis', '納品書の内容を確認しました。商品はすべて倉庫に届いています。'],
  ['euc-kr', '납품서의 내용을 확인했습니다. 모든 상품이 창고에 도착했습니다.'],
  ['gbk', '我们已经确认了送货单的内容，所有的商品都已经到达仓库。'],
  ['big5', '我們已經確認了送貨單的內容，所有的商品都已經到達倉庫。'],
  ['macintosh', 'René;Müller;Zoë;Seán\n'],
  ['cp850', 'René;Müller;Köln;Bäcker\n'],
  ['utf-8', 'Seán 🦪'],
  ['utf-8', '\ufeffSeán'],
  ['utf-8', '\u001b[31mred\u001b[0m\n'],
  ['utf-8', `Seán\0${' and so on'.repeat(10)}`],
  ['utf-16le', '\ufeff名前'],
  ['utf-16be', '\ufeffSeán'],
  ['utf-16le', 'Seán;4\r\n'],
  ['utf-16be', 'Иванов Иван;4\n'],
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
])('%s is binary', (hex) => {
  expect(decodeText(Buffer.from(hex, 'hex'))).toBeUndefined()
})

test('a stray byte does not make UTF-8 something else', () => {
  expect(decodeText(Buffer.concat([Buffer.from('Seán Ó Dúill '), Buffer.of(0xe9)]))?.text).toBe(
    'Seán Ó Dúill \ufffd',
  )
})

test('a character that the encoding lacks is refused by name', () => {
  expect(() => encodeText('Łódź', { encoding: 'windows-1252', bom: false })).toThrow(/"Ł" \(U\+0141\)/)
})
