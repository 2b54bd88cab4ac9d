import { userInfo } from 'node:os'
import { serviceFile } from '../presence.ts'
import { type Installation, type Manager, ask, xmlText } from './manager.ts'

/** A Windows path has no quotation mark, but may end in the backslash that would escape ours. */
const argument = (text: string): string => `"${text.replace(/\\+$/, '$&$&')}"`

/** A task has the user's own variables and can be given no others. The headless console keeps a window from opening. */
function definitionOf({ node, launcher, home }: Installation): string {
  const user = xmlText([process.env.USERDOMAIN, userInfo().username].filter(Boolean).join('\\'))
  const command = `--headless ${argument(node)} ${argument(launcher)} service run --home ${argument(home)}`
  // Windows restarts only a task that failed to launch, so a trigger fires each minute and is ignored while it is up.
  return `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <LogonTrigger><UserId>${user}</UserId></LogonTrigger>
    <TimeTrigger>
      <Repetition><Interval>PT1M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author"><UserId>${user}</UserId><LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author">
    <Exec><Command>%SystemRoot%\\System32\\conhost.exe</Command><Arguments>${xmlText(command)}</Arguments></Exec>
  </Actions>
</Task>
`
}

/** It fails if the task is not running. */
const end = (name: string) => Promise.allSettled([ask('schtasks', '/End', '/TN', name)])

export const taskScheduler: Manager = {
  file: ({ home }) => serviceFile(home, 'task.xml'),
  content: (installation) => Buffer.from(`\uFEFF${definitionOf(installation)}`, 'utf16le'),

  async start(installation) {
    const { name } = installation
    await end(name)
    await ask('schtasks', '/Create', '/F', '/TN', name, '/XML', taskScheduler.file(installation))
    await ask('schtasks', '/Run', '/TN', name)
  },

  async stop({ name }) {
    await end(name)
    await ask('schtasks', '/Delete', '/F', '/TN', name)
  },

  output: ({ name }) => `the history of ${name} in Task Scheduler`,
}
