// Receipts as text, each with its right date and total.
import fs from 'node:fs'
import path from 'node:path'

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ')

function isoDate(printed) {
  const [, day, month, year] = /^(\d\d?)[-/. ](\d\d?|[a-z]{3})[-/. ](\d{4}|\d\d)$/i.exec(printed) ?? []
  const number = Number(month) || MONTHS.indexOf(month?.toLowerCase()) + 1
  if (!(number >= 1 && number <= 12)) return undefined
  return `20${year.slice(-2)}-${String(number).padStart(2, '0')}-${day.padStart(2, '0')}`
}

/** The shortest, from a folder in the form of the SROIE data set: NNN.csv has the lines, and NNN.json the answers. */
export function receiptsIn(folder, count) {
  const receipts = fs
    .globSync(`${folder}/*.json`)
    .toSorted()
    .flatMap((file) => {
      const key = JSON.parse(fs.readFileSync(file, 'utf8'))
      const text = fs.readFileSync(file.replace(/json$/, 'csv'), 'utf8').replace(/^(-?\d+,){8}/gm, '')
      const [date, total] = [isoDate(key.date), /\d+\.\d\d$/.exec(key.total)?.[0]]
      const isOnPaper = date && total && text.includes(total) && text.includes(key.date)
      return isOnPaper ? [{ name: `scan-${path.parse(file).name}.txt`, text, date, total }] : []
    })
  const shortest = receipts.toSorted((a, b) => a.text.length - b.text.length).slice(0, count)
  return receipts.filter((receipt) => shortest.includes(receipt))
}

export const MADE_UP = [
  ['HARBOUR ICE', '04/03/2026', 'Crushed ice', '41.50'],
  ['QUAY CHANDLERY', '17/03/2026', 'Rope', '128.90'],
  ['NORTH DIESEL', '22/03/2026', 'Marine diesel', '310.25'],
].map(([shop, date, goods, total], index) => ({
  name: `scan-${'abc'[index]}.txt`,
  text: `${shop}\nRECEIPT\nDATE: ${date}\n${goods}\nTOTAL: ${total}\nTHANK YOU\n`,
  date: isoDate(date),
  total,
}))
