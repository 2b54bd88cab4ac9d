import { homedir, userInfo } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { SECOND } from '../../../shared/text/units.ts'
import { serviceFile } from '../presence.ts'
import { type Installation, type Manager, ask, posixCommand, xmlText } from './manager.ts'

const string = (text: string): string => `<string>${xmlText(text)}</string>`
const domain = (): string => `gui/${userInfo().uid}`
const outputFile = ({ home }: Installation): string => serviceFile(home, 'output.log')

/** False if it was not loaded. */
const unload = ({ name }: Installation): Promise<boolean> =>
  ask('launchctl', 'bootout', `${domain()}/${name}`).then(
    () => true,
    () => false,
  )

export const launchd: Manager = {
  file: ({ name }) => join(homedir(), 'Library', 'LaunchAgents', `${name}.plist`),

  content: (installation) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(installation.name)}
  <key>ProgramArguments</key>
  <array>${posixCommand(installation).map(string).join('')}</array>
  <key>EnvironmentVariables</key>
  <dict>
    <key>NIGHTDESK_HOME</key>${string(installation.home)}
    <key>PATH</key>${string(installation.path)}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>AbandonProcessGroup</key><true/>
  <key>StandardErrorPath</key>${string(outputFile(installation))}
</dict>
</plist>
`,

  async start(installation) {
    // launchd answers before it has let go of the old one.
    if (await unload(installation)) await sleep(2 * SECOND)
    await ask('launchctl', 'bootstrap', domain(), launchd.file(installation))
  },

  stop: unload,
  output: outputFile,
}
