import { existsSync } from 'node:fs'
import { homedir, userInfo } from 'node:os'
import { isAbsolute, join } from 'node:path'
import { Refusal, messageOf } from '../../../shared/text/errors.ts'
import { type Manager, ask, posixCommand } from './manager.ts'

const quoted = (text: string): string => `"${text.replaceAll(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`
/** Only a command line has variables filled in. */
const argument = (text: string): string => quoted(text).replaceAll('$', () => '$$')

const systemctl = (...args: string[]): Promise<void> => ask('systemctl', '--user', ...args)

export const systemd: Manager = {
  file({ name }) {
    const { XDG_CONFIG_HOME = '' } = process.env
    const config = isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : join(homedir(), '.config')
    return join(config, 'systemd', 'user', `${name}.service`)
  },

  content: (
    installation,
  ) => `# Written by \`nightdesk service install\`. Variables go in service.env, in NIGHTDESK_HOME.
[Unit]
Description=Nightdesk
StartLimitIntervalSec=0

[Service]
Environment=${quoted(`NIGHTDESK_HOME=${installation.home}`)}
Environment=${quoted(`PATH=${installation.path}`)}
ExecStart=${posixCommand(installation).map(argument).join(' ')}
Restart=always
RestartSec=5
# Each run is a process of its own, and outlives the service.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
`,

  async start({ name }) {
    await systemctl('daemon-reload').catch((error: unknown) => {
      throw new Refusal(
        `No systemd answers for this user, as is usual in a container or under su. ${messageOf(error)} Log in as this user and try again, or have something else keep \`nightdesk service run\` going.`,
      )
    })
    await systemctl('enable', `${name}.service`)
    await systemctl('restart', `${name}.service`)
    // Some systems ask for an administrator, and `warnings` then says so.
    await Promise.allSettled([ask('loginctl', '--no-ask-password', 'enable-linger')])
  },

  stop: ({ name }) => systemctl('disable', '--now', `${name}.service`),
  output: ({ name }) => `\`journalctl --user -u ${name}\``,

  warnings() {
    const { username } = userInfo()
    return existsSync(join('/var/lib/systemd/linger', username))
      ? []
      : [`It runs only while you are logged in. To change that: \`sudo loginctl enable-linger ${username}\`.`]
  },
}
