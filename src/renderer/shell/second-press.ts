// The second half of a double click, a double tap or a repeated key acts only on what the first half met.
// It is kept here, for the whole window, since any press may put any other control in its place.
import './second-press.css'

/** A little over the half second that systems allow a double click. */
const DOUBLE_MS = 600
/** A person who means two presses of a key has the next control to read in between. */
const DOUBLE_KEY_MS = 500

const BUTTONS = 'a, button, summary, [role=option]'
const CONTROLS = `${BUTTONS}, input, select, textarea, label, [role=slider], .scrim`

/** React may reuse an element for another purpose, so a control is known by its words too. */
interface Control {
  element: Element | undefined
  words: string
}

function controlOf(target: unknown): Control {
  const element = (target instanceof Element && target.closest(CONTROLS)) || undefined
  const words = element?.matches(BUTTONS)
    ? [element.ariaLabel, element.textContent, element.matches(':disabled')].join()
    : ''
  return { element, words }
}

/** `data-repeats` marks a harmless control that is drawn anew by its own press, such as Next. */
function isSame(first: Control, second: Control): boolean {
  if (first.element?.matches('[data-repeats]') && second.element?.matches('[data-repeats]')) return true
  return first.element === second.element && first.words === second.words
}

function swallow(event: Event): void {
  event.preventDefault()
  event.stopImmediatePropagation()
}

/**
 * When something else comes under a point that was just pressed, a small cover lies over it for a moment.
 * Unlike a dropped event, a cover can be seen by a program that drives the window, which then waits.
 */
function guardPointer(): void {
  const cover = Object.assign(document.createElement('div'), { className: 'press-cover' })
  let first = { control: controlOf(null), x: 0, y: 0 }
  let isNew = false
  let timer: ReturnType<typeof setTimeout> | undefined

  const changes = new MutationObserver(look)
  function look(): void {
    if (cover.isConnected) return
    if (!isSame(first.control, controlOf(document.elementFromPoint(first.x, first.y))))
      document.body.append(cover)
  }

  function rest(): void {
    clearTimeout(timer)
    changes.disconnect()
    cover.remove()
  }

  function press({ target, clientX: x, clientY: y, pointerType }: PointerEvent): void {
    if (target === cover) return clearTimeout(timer)
    rest()
    isNew = !isSame(first.control, controlOf(target))
    first = { control: controlOf(target), x, y }
    cover.dataset.pointer = pointerType
    Object.assign(cover.style, { left: `${x}px`, top: `${y}px` })
  }

  function release(): void {
    clearTimeout(timer)
    timer = setTimeout(rest, DOUBLE_MS)
    changes.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true })
    look()
  }

  addEventListener('pointerdown', press, true)
  for (const type of ['pointerup', 'pointercancel']) addEventListener(type, release, true)
  addEventListener('wheel', rest, { capture: true, passive: true })
  // An open dialog would take these for a press outside it, and the focus would leave its field.
  for (const type of ['pointerdown', 'mousedown', 'click']) cover.addEventListener(type, swallow)
  // The system may be set to allow a double click longer than the cover lies.
  addEventListener('click', (event) => event.detail > 1 && isNew && swallow(event), true)
}

function guardKeys(): void {
  let first: { control: Control; at: number } | undefined

  function press(event: KeyboardEvent): void {
    const { key, repeat, target, timeStamp: at } = event
    if (key !== 'Enter' && key !== ' ') return forget()
    const control = controlOf(target)
    // Enter in a field sends its form.
    const acts = control.element?.matches(`${BUTTONS}, ${key === 'Enter' ? 'input' : '[type=checkbox]'}`)
    if (first && !isSame(first.control, control) && (repeat || (acts && at - first.at < DOUBLE_KEY_MS))) {
      first.at = at
      swallow(event)
    } else first = { control, at }
  }

  function forget(): void {
    first = undefined
  }

  addEventListener('keydown', press, true)
  for (const type of ['beforeinput', 'pointerdown']) addEventListener(type, forget, true)
}

export function guardSecondPresses(): void {
  guardPointer()
  guardKeys()
}
