// 214 made-up delivery dockets, the same every time. The weight is missing from nine.
const SUPPLIERS = [
  'MORAN BROS, THE QUAY',
  'KEANE SHELLFISH, PIER ROAD',
  'WALSH SEAFOODS, NORTH SLIP',
  'BURKE FARMS, THE POINT',
]

/** These four are pictures, kept in the example's folder. */
const PICTURED = [2, 4, 7, 11]

const pad = (number, width) => String(number).padStart(width, '0')

function docket(n) {
  const day = 1 + Math.floor((n - 1) / 14)
  const date = n % 5 === 0 ? `${day} March 2026` : `${pad(day, 2)}/03/2026`
  // 37 and 431 share no factor, so no two dockets have the same weight.
  const weight = (12 + ((n * 37) % 431) / 5).toFixed(1)
  const net = n % 23 === 15 ? '' : `    ${n % 3 === 0 ? weight.replace('.', ',') : weight} kg`
  return `${SUPPLIERS[(n - 1) % SUPPLIERS.length]}\nDelivery docket ${pad(n, 4)}\nDate   ${date}\nNet${net}\n`
}

export const files = Object.fromEntries(
  Array.from({ length: 214 }, (_, i) => i + 1)
    .filter((n) => !PICTURED.includes(n))
    .map((n) => [`scan-${pad(n, 3)}.txt`, docket(n)]),
)
