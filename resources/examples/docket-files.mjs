// Draws the dockets as a scanner would give them, the same every time, into the folder that it is given.
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import pLimit from 'p-limit'
import { dockets } from './dockets.mjs'

process.env.DISABLE_SYSTEM_FONTS_LOAD = '1'
const { GlobalFonts, createCanvas, loadImage } = await import('@napi-rs/canvas')

const FONTS = {
  Printed: 'archivo-narrow/files/archivo-narrow-latin-500-normal.woff2',
  Heading: 'archivo-narrow/files/archivo-narrow-latin-700-normal.woff2',
  Typed: 'courier-prime/files/courier-prime-latin-700-normal.woff2',
}
for (const [family, file] of Object.entries(FONTS))
  GlobalFonts.registerFromPath(fileURLToPath(import.meta.resolve(`@fontsource/${file}`)), family)

const AT_ONCE = 4
const SCAN = { width: 640, height: 480 }
const PAPER = { width: 580, height: 410 }
const LID = '#8b8d90'
/** Each supplier's pad: its paper, and the ink of its form. */
const PADS = [
  ['#f7f3e6', '#23407a'],
  ['#f8efbd', '#33302b'],
  ['#f7dfe0', '#8a2430'],
  ['#e0eee2', '#1f5a3d'],
]
const WEIGHT = { x: 470, y: 352 }

let seed = 1
/** Seeded, so that every copy is alike. */
function between(low, high) {
  seed = (seed * 48271) % 2147483647
  return low + ((high - low) * seed) / 2147483647
}

function write(pen, text, x, y, font, align = 'left') {
  Object.assign(pen, { font, textAlign: align })
  pen.fillText(text, x, y)
}

function drawForm(pen, { number, supplier, address }) {
  const [paper, ink] = PADS[(number - 1) % PADS.length]
  pen.fillStyle = paper
  pen.fillRect(0, 0, PAPER.width, PAPER.height)
  pen.fillStyle = ink
  write(pen, supplier.toUpperCase(), 28, 62, '34px Heading')
  write(pen, address, 28, 88, '18px Printed')
  write(pen, 'DELIVERY DOCKET', 552, 52, '20px Heading', 'right')
  write(pen, 'Date', 28, 146, '18px Printed')
  write(pen, 'Deliver to', 28, 186, '18px Printed')
  write(pen, 'Goods', 40, 232, '18px Heading')
  write(pen, 'Bags', 392, 232, '18px Heading')
  write(pen, 'Net weight', 392, 318, '18px Heading')
  write(pen, 'Received by', 28, 384, '16px Printed')
  pen.fillRect(28, 102, 524, 3)
  for (const y of [152, 192]) pen.fillRect(116, y, 436, 1)
  for (const y of [210, 241, 286]) pen.fillRect(28, y, 524, 1)
  for (const x of [28, 380, 551]) pen.fillRect(x, 210, 1, 76)
  pen.fillRect(28, 364, 300, 1)
  Object.assign(pen, { strokeStyle: ink, lineWidth: 2 })
  pen.strokeRect(380, 296, 172, 88)
  pen.fillStyle = '#b3261e'
  write(pen, `No. ${String(number).padStart(4, '0')}`, 552, 86, '24px Typed', 'right')
}

/** A weight that cannot be read is never drawn, so no trace of it can be recovered. */
function fillIn(pen, { number, date, product, weight }) {
  const [year, month, day] = date.split('-')
  const [x, y] = [between(-4, 6), between(-3, 1)]
  const type = (text, left, top, size = 24) => write(pen, text, left + x, top + y, `${size}px Typed`)
  pen.fillStyle = `rgb(30 30 44 / ${between(0.72, 0.95)})`
  type(number % 5 === 0 ? `${Number(day)} March ${year}` : `${day}/${month}/${year}`, 130, 146)
  type('Harbour Cold Store', 130, 186)
  type(product, 44, 272)
  type(String(Math.ceil((weight ?? 45) / 10)), 400, 272)
  const figure = weight?.toFixed(1).replace('.', number % 3 === 0 ? ',' : '.') ?? '    '
  type(`${figure} kg`, 400, 362, 32)

  Object.assign(pen, { strokeStyle: '#27379b', lineWidth: 1.6 })
  pen.beginPath()
  pen.moveTo(70, 352)
  for (let left = 70; left < between(170, 260); left += 15)
    pen.bezierCurveTo(
      left + 34,
      between(305, 345),
      left - 16,
      between(320, 372),
      left + 15,
      between(344, 358),
    )
  pen.stroke()
}

function blobs(pen, count, spread, [small, large]) {
  for (let drawn = 0; drawn < count; drawn++) {
    const [x, y] = [WEIGHT.x - 30 + between(-spread, spread), WEIGHT.y + between(-spread, spread) / 3]
    pen.beginPath()
    pen.ellipse(x, y, between(small, large), between(small, large), between(0, 3), 0, 2 * Math.PI)
    pen.fill()
  }
}

const SPOILERS = {
  ink(pen) {
    pen.fillStyle = '#161c45'
    blobs(pen, 30, 34, [12, 25])
    blobs(pen, 14, 95, [1, 4])
  },
  water(pen) {
    Object.assign(pen, { filter: 'blur(5px)', fillStyle: 'rgb(150 125 70 / 0.08)' })
    blobs(pen, 9, 50, [35, 65])
    pen.fillStyle = 'rgb(40 40 70 / 0.16)'
    blobs(pen, 22, 36, [6, 18])
  },
  tear(pen) {
    Object.assign(pen, { fillStyle: LID, strokeStyle: '#fbfaf5', lineWidth: 5 })
    pen.beginPath()
    pen.moveTo(335, PAPER.height)
    for (let x = 345; x < PAPER.width; x += 7) pen.lineTo(x, 322 + 85 * 0.96 ** (x - 340) + between(-4, 4))
    pen.lineTo(PAPER.width, 320)
    pen.stroke()
    pen.lineTo(PAPER.width + 3, 320)
    pen.lineTo(PAPER.width + 3, PAPER.height + 3)
    pen.lineTo(335, PAPER.height + 3)
    pen.fill()
  },
}

/** Twice a scan's size, so that each takes another part of it. */
function drawGrain() {
  const canvas = createCanvas(SCAN.width * 2, SCAN.height * 2)
  const pen = canvas.getContext('2d')
  const image = pen.createImageData(canvas.width, canvas.height)
  for (let at = 3; at < image.data.length; at += 4) image.data[at] = between(0, 1) ** 3 * 36
  pen.putImageData(image, 0, 0)
  pen.fillStyle = 'rgb(0 0 0 / 0.4)'
  for (let speck = 0; speck < 160; speck++)
    pen.fillRect(between(0, canvas.width), between(0, canvas.height), between(0.5, 2), between(0.5, 2))
  return canvas
}

function scan(docket, grain) {
  const canvas = createCanvas(SCAN.width, SCAN.height)
  const pen = canvas.getContext('2d')
  pen.fillStyle = LID
  pen.fillRect(0, 0, SCAN.width, SCAN.height)
  pen.save()
  pen.translate(SCAN.width / 2 + between(-10, 10), SCAN.height / 2 + between(-10, 10))
  pen.rotate(between(-0.05, 0.05))
  pen.translate(-PAPER.width / 2, -PAPER.height / 2)
  drawForm(pen, docket)
  fillIn(pen, docket)
  pen.fillStyle = 'rgb(0 0 0 / 0.07)'
  pen.fillRect(between(250, 330), 0, 2, PAPER.height)
  SPOILERS[docket.damage]?.(pen)
  pen.restore()
  pen.drawImage(grain, -Math.floor(between(0, SCAN.width)), -Math.floor(between(0, SCAN.height)))
  return canvas.encode('jpeg', 60)
}

const grain = await loadImage(await drawGrain().encode('png'))
await pLimit(AT_ONCE).map(dockets, async (docket) =>
  writeFile(join(process.argv[2], docket.file), await scan(docket, grain)),
)
