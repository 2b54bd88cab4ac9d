import { expect, test } from 'vitest'
import { Finder, wantedIn } from '../../src/main/evidence/finding.ts'

const isOn = (text, kind, value, isScanned = false) =>
  new Finder(text, { isScanned }).find(wantedIn('field', kind, value)) !== undefined

test.each([
  [
    'money',
    '12.00',
    ['12,00', 'Tea 3.50\nTotal 12', 'Tea 3.50 and €12', '12 EUR, tip 1.50', 'Fee: 12', '12.0'],
  ],
  ['money', '1204.50', ['1,204.50', '1.204,50', '1 204,50']],
  ['money', '-5.00', ['Refund 5.00-']],
  ['number', '12', ['Qty 12 at 3.50', '12.0 kg']],
  ['date', '2026-03-04', ['4/3/26', '03-04-2026', '4 Mar 2026', '20260304']],
  ['text', 'Café Moran Ltd', ['CAFE MORAN LTD.', 'Cafe\nMoran, Ltd', 'CAFEM0RAN LID']],
  ['text', 'INV-2041', ['No. inv 2041', 'INV-20417, INV-2041', 'INV-2041 12.00']],
  ['text', '2041', ['No. 002041', 'INV2041']],
])('%s %s is found', (kind, value, texts) => {
  expect(texts.filter((text) => !isOn(text, kind, value))).toEqual([])
})

test.each([
  [
    'money',
    '12.00',
    ['12/03/2026', '12 March', 'at 12:00', '12.00 pm', 'VAT 12.00%', '12 x tea', 'Tea 12 3.50'],
  ],
  [
    'money',
    '12.00',
    [
      'Total items: 12',
      'Amount GST\nSR 12 3.50',
      '112.00',
      '12.005',
      '1,012.00',
      '1200',
      '17.00',
      '1 2.00',
      '12.03.2026',
    ],
  ],
  ['money', '12.03', ['12.03.2026', '2026.12.03']],
  ['money', '50.00', ['SO.OO']],
  ['number', '12', ['12/03/2026', '12:30', '12.5']],
  ['date', '2026-03-04', ['14/03/2026', '04/03/2025', '05/03/2026', '04/03/2612', '24 Mar 2026']],
  ['date', '2020-03-04', ['04/03/2018', '04/03 20:15', '04/03/2018 20:15']],
  ['text', 'Keane', ['Moran', 'Kean']],
  ['text', 'INV-2041', ['INV-2047', 'INV-20417']],
  ['text', '2041', ['No. 12041', 'No. 102041']],
])('%s %s is not found, even in a scan', (kind, value, texts) => {
  expect(texts.filter((text) => isOn(text, kind, value, true))).toEqual([])
})

test.each([
  ['money', '30.90', ['RM30.90', '30. 90', '30 ,90', '3O.9O', '1.0030.90', '30.9051.00', 'TOTAL:30.90SR']],
  [
    'date',
    '2018-11-18',
    ['18-11-1813:58', '18/11/20189:05', '18 / 11 / 2018', '1811/2018', '18 11-18', '18N0V2018', 'l8/11/2O18'],
  ],
])("%s %s is found in spite of OCR's slips", (kind, value, texts) => {
  expect(texts.filter((text) => !isOn(text, kind, value, true))).toEqual([])
})
