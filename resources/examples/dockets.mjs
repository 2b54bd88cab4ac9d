// What 214 made-up delivery dockets say. They are drawn from this, and a script, which cannot see, is told it.
const SUPPLIERS = [
  { supplier: 'Moran Bros', address: 'The Quay', product: 'Rock oysters' },
  { supplier: 'Keane Shellfish', address: 'Pier Road', product: 'Rope mussels' },
  { supplier: 'Walsh Seafoods', address: 'North Slip', product: 'Brown crab' },
  { supplier: 'Burke Farms', address: 'The Point', product: 'Manila clams' },
]
const DAMAGE = [
  { damage: 'tear', why: 'The corner with the net weight is torn off.' },
  { damage: 'water', why: 'Water has washed the net weight away.' },
  { damage: 'ink', why: 'Ink covers the net weight.' },
]

export const dockets = Array.from({ length: 214 }, (_, index) => {
  const number = index + 1
  return {
    file: `scan-${String(number).padStart(3, '0')}.jpg`,
    number,
    ...SUPPLIERS[index % SUPPLIERS.length],
    date: `2026-03-${String(1 + Math.floor(index / 14)).padStart(2, '0')}`,
    // 37 and 431 share no factor, so no two dockets have the same weight.
    ...(number % 23 === 15
      ? DAMAGE[Math.floor(number / 23) % DAMAGE.length]
      : { weight: (60 + ((number * 37) % 431)) / 5 }),
  }
})

/** The docket that a text names first. */
export function docketIn(text) {
  const [file] = /scan-\d+\.jpg/.exec(text) ?? []
  return dockets.find((docket) => docket.file === file)
}

export const record = (item, { supplier, date, weight = null }) => [
  'record_item',
  { item, values: { supplier, date, weight } },
]

/** What a careful clerk replies to the result of reading a docket. */
export function settle({ input: { path }, isError }) {
  const docket = isError ? undefined : docketIn(path)
  if (docket?.weight) return { calls: [record(path, docket)] }
  const why = docket?.why ?? 'It cannot be opened, or is not one of the dockets that this script knows.'
  return { thinking: `${why} I will not guess.`, calls: [['report_unknown', { item: path, why }]] }
}

/** The reply that lists the folder or reads the next docket. Nothing once all have been read. */
export function moveOn(history) {
  const listing = history.findLast(({ tool }) => tool === 'list_files')
  if (!listing) return { thinking: 'I need to see what is in the folder.', calls: [['list_files', {}]] }
  const latest = history.findLast(({ tool }) => tool === 'read_file')?.input.path ?? ''
  const path = listing.text.match(/^scan-\d+\.\w+/gm)?.find((name) => name > latest)
  return path && { calls: [['read_file', { path }]] }
}
