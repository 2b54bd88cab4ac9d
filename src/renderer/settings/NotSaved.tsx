import { Button } from '../components/Button.tsx'

export function NotSaved({ onDiscard }: { onDiscard: () => void }) {
  return (
    <div className="row wrap">
      <output className="toned" data-tone="amber">
        Not saved yet, so not in force.
      </output>
      <Button onClick={onDiscard}>Discard</Button>
    </div>
  )
}
