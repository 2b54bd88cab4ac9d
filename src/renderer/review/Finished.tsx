import { useEffect, useRef } from 'react'
import { plural } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { Caution, Empty } from '../components/states.tsx'
import { type Press, useDwell } from './dwell.ts'
import { useChords } from './keys.ts'
import { type Entry, isOpen } from './queue.ts'

interface FinishedProps {
  queue: Entry[]
  unsaved: number
  onContinue: (entry: Entry) => void
}

/** Shown when the doubtful and unknown items are finished, and again when all are. */
export function Finished({ queue, unsaved, onContinue }: FinishedProps) {
  const open = queue.filter(isOpen)
  const [next] = open
  const unchecked = open.filter(({ concern }) => concern === 'unchecked').length
  const left = queue.filter(({ item }) => item.status === 'left').length
  const { begin, isOver } = useDwell()
  const words = useRef<HTMLOutputElement>(null)
  useEffect(() => {
    begin()
    words.current?.focus()
  }, [begin])
  function goOn(press: Press): void {
    if (next && isOver(press)) onContinue(next)
  }
  useChords({ Enter: goOn })

  return (
    <Empty title={next ? 'The doubtful and unknown items are finished' : 'There is nothing more to review'}>
      <output ref={words} tabIndex={-1} className="stack">
        {unchecked > 0 && (
          <p>The values of {plural(unchecked, 'item')} could not be checked. They come next.</p>
        )}
        {next && unchecked === 0 && (
          <p>
            You can stop here. Nothing was doubted in the other {plural(open.length, 'item')}, though a value
            that was found may still be the wrong one on its page.
          </p>
        )}
        {left > 0 && <p>The run has not done {plural(left, 'item')}.</p>}
      </output>
      {unsaved > 0 && <Caution>{`What you typed for ${plural(unsaved, 'item')} is not saved.`}</Caution>}
      <div className="row">
        <a className="button" href="#/">
          Back to the Desk
        </a>
        {next && (
          <Button onClick={goOn}>
            Go on to the rest <kbd aria-hidden>Enter</kbd>
          </Button>
        )}
      </div>
    </Empty>
  )
}
