import { Maximize, RotateCw, ZoomIn, ZoomOut } from 'lucide-react'
import { type PointerEvent, type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import { IconButton } from '../components/Button.tsx'
import { COMMAND } from '../components/window.ts'
import { keepFocus, useChords } from './keys.ts'
import { type Marking, type Shown, placeOf } from './scans.ts'
import { useScanScroll } from './scroll.ts'

const ZOOM = { step: 1.3, least: 0.25, most: 12 }
/** A line of print is easy to read at this height. */
const LINE_PX = 20

type Picture = Extract<Shown, { kind: 'picture' }>
type Fit = 'print' | 'page' | 'width'

/** `ratio` is of the picture as it is turned. The units are those of the window onto it. */
function widthFor(fit: Fit, ratio: number, lineShare: number | undefined): string {
  const page = `min(100cqw, ${100 * ratio}cqh)`
  if (fit === 'page') return page
  if (fit === 'width' || !lineShare) return '100cqw'
  return `clamp(${page}, ${LINE_PX / lineShare}px, 250cqw)`
}

interface PictureViewProps extends Marking {
  scan: Picture
  name: string
  /** Goes in the tool bar. */
  children: ReactNode
}

export function PictureView({ scan, name, values, focused, children }: PictureViewProps) {
  const [{ fit, zoom }, setSize] = useState<{ fit: Fit; zoom: number }>({ fit: 'print', zoom: 1 })
  const [turns, setTurns] = useState(0)
  const view = useScanScroll(`${scan.page} ${focused?.field} ${focused?.text} ${fit} ${turns}`)
  const centre = useRef<[number, number]>(null)
  const { ratio = 1 } = scan
  const isSideways = turns % 2 === 1
  const turned = isSideways ? 1 / ratio : ratio
  const marks = scan.marks.filter((mark) => mark.page === scan.page && placeOf(mark, { values, focused }))
  const lines = marks.map(({ box }) => Math.min(box[2], box[3] / ratio)).toSorted((a, b) => a - b)
  const line = lines[lines.length >> 1]

  function zoomBy(factor: number): void {
    const box = view.current
    if (!box) return
    centre.current = [
      (box.scrollLeft + box.clientWidth / 2) / box.scrollWidth,
      (box.scrollTop + box.clientHeight / 2) / box.scrollHeight,
    ]
    setSize({ fit, zoom: Math.min(ZOOM.most, Math.max(ZOOM.least, zoom * factor)) })
  }
  // What was in the middle before a zoom stays there.
  useLayoutEffect(() => {
    const [box, point] = [view.current, centre.current]
    centre.current = null
    if (!box || !point) return
    box.scrollTo(
      point[0] * box.scrollWidth - box.clientWidth / 2,
      point[1] * box.scrollHeight - box.clientHeight / 2,
    )
  })

  const zoomIn = (): void => zoomBy(ZOOM.step)
  const zoomOut = (): void => zoomBy(1 / ZOOM.step)
  const refit = (): void => setSize({ fit: fit === 'page' && zoom === 1 ? 'width' : 'page', zoom: 1 })
  const turn = (): void => setTurns((turns + 1) % 4)
  useChords({
    'Command++': zoomIn,
    'Command+=': zoomIn,
    'Command+-': zoomOut,
    'Command+0': refit,
    'Alt+r': turn,
  })

  function drag({ currentTarget, pointerId, movementX, movementY }: PointerEvent<HTMLElement>): void {
    if (currentTarget.hasPointerCapture(pointerId)) view.current?.scrollBy(-movementX, -movementY)
  }

  return (
    <>
      <div className="row scan-tools" role="presentation" onMouseDown={keepFocus}>
        {children}
        <span className="push" />
        <IconButton label={`Zoom out (${COMMAND} −)`} Icon={ZoomOut} onClick={zoomOut} />
        <IconButton label={`Zoom in (${COMMAND} +)`} Icon={ZoomIn} onClick={zoomIn} />
        <IconButton label={`Fit the page or its width (${COMMAND} 0)`} Icon={Maximize} onClick={refit} />
        <IconButton label="Turn (Alt R)" Icon={RotateCw} onClick={turn} />
      </div>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- So that a keyboard can scroll it. */}
      <div ref={view} className="scan-view" tabIndex={0}>
        <div
          className="sheet"
          role="presentation"
          style={{
            width: `calc(${zoom} * ${widthFor(fit, turned, line && (isSideways ? line * ratio : line))})`,
            aspectRatio: turned,
          }}
          onMouseDown={keepFocus}
          onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
          onPointerMove={drag}
        >
          <div
            style={{
              width: `${isSideways ? 100 * ratio : 100}%`,
              aspectRatio: ratio,
              rotate: `${turns * 90}deg`,
            }}
          >
            <img src={scan.url} alt={`Page ${scan.page} of ${name}`} />
            {marks.map((mark, index) => {
              const [left, top, width, height] = mark.box.map((share) => `${100 * share}%`)
              return (
                <span
                  key={index}
                  className="box"
                  data-mark={placeOf(mark, { values, focused })}
                  title={mark.field ?? mark.text}
                  style={{ left, top, width, height }}
                />
              )
            })}
          </div>
        </div>
      </div>
    </>
  )
}
