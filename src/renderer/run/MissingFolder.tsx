import { Problem, Warning } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { useAction, useCall } from '../data/queries.ts'
import { ChooseButton } from '../new-run/Chooser.tsx'

/** Nothing, while the run's folder is where the run left it. */
export function MissingFolder({ run, folder: old }: { run: string; folder: string }) {
  const { value } = useCall('obstacles', { run }, { dependsOn: old, refetchOnWindowFocus: true })
  const action = useAction()
  if (!value?.isFolderMissing) return null
  return (
    <>
      <div className="row wrap">
        <Warning>{`The run’s folder is no longer at ${old}.`}</Warning>
        <ChooseButton
          kind="folder"
          disabled={action.busy}
          onChoose={(folder) => action.run(() => call('relocate', { run, folder }))}
        >
          Find the folder…
        </ChooseButton>
      </div>
      <Problem>{action.error}</Problem>
    </>
  )
}
