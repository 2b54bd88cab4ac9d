import { useState } from 'react'
import { Button } from '../../components/Button.tsx'
import { Dialog } from '../../components/Dialog.tsx'
import { ExactText } from '../../components/Exact.tsx'
import { LastLines } from '../transcript/CallLine.tsx'
import type { CallRecord } from '../transcript/transcript.ts'
import { Parts } from './WholeOutput.tsx'

/** The last lines of a process's output, and a dialog with all of it. */
export function Printed({ title, printed, end }: { title: string } & NonNullable<CallRecord['background']>) {
  const [isOpen, setOpen] = useState(false)
  return (
    <>
      <div className="row wrap">
        <h3 className="caption">
          {printed ? 'What it printed' : end ? 'It printed nothing' : 'It has printed nothing yet'}
        </h3>
        {printed && (
          <Button className="push" onClick={() => setOpen(true)}>
            Show all its output
          </Button>
        )}
      </div>
      {printed && <LastLines>{printed}</LastLines>}
      {end && <ExactText className="prose muted">{end.how}</ExactText>}
      {isOpen && (
        <Dialog title={title} onClose={() => setOpen(false)}>
          <Parts text={printed} />
        </Dialog>
      )}
    </>
  )
}
