// The pair of ntfy topics through which a phone decides: which pair holds, and who must not reach it.
import { coverOf, endpointOf, hostEntriesOf, loopbackOf, portsOf } from '../../shared/task/hosts.ts'
import type { Notify, Task } from '../../shared/task/task.ts'
import { Refusal, orProblem } from '../../shared/text/errors.ts'
import { expandVariables } from '../config/variables.ts'
import { type Topic, placeOfTopic, resolveTopic } from './ntfy.ts'
import { resolveAddress } from './webhook.ts'

export interface Phone {
  pages: Topic
  replies: Topic
  /** `notify.replies`, with its variables not filled in. */
  written: string
}

/** Null if pages get no buttons. Throws a Refusal if the addresses cannot work. */
export function phoneFor(own: Notify, settings: Notify = {}): Phone | null {
  const { webhook = settings.webhook, replies: written = settings.replies } = own
  if (!written) return null
  if (!webhook) throw new Refusal('notify.replies needs notify.webhook, the ntfy topic that pages go to.')
  const replies = resolveTopic(written, 'replies')
  // A task that pages some other service does not take the settings' buttons there.
  const isElsewhere = resolveAddress(webhook, 'webhook').origin !== replies.server.origin
  if (own.webhook && !own.replies && isElsewhere) return null
  const pages = resolveTopic(webhook, 'webhook')
  if (placeOfTopic(pages) === placeOfTopic(replies))
    throw new Refusal(
      'notify.replies must be another topic than notify.webhook, or each reply would page you.',
    )
  return { pages, replies, written }
}

const hostOf = ({ hostname, port }: URL): string =>
  `${hostname.replace(/\.$/, '').replace(/^(?:127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])$/, 'localhost')}:${port}`

/** ntfy reads several topics at once as `/one,two/json`. */
function leadsTo({ server, name }: Topic, address: string): boolean {
  const url = URL.parse(address)
  if (!url || hostOf(url) !== hostOf(server)) return false
  return (
    server.pathname.startsWith(url.pathname.replace(/\/?$/, '/')) || url.pathname.split(/[/,]/).includes(name)
  )
}

/** A command is held to no path, and one server may answer on both of the web's ports. */
function hostsLeadTo({ server }: Topic, hosts: string[]): boolean {
  const endpoint = endpointOf(server)
  if (!endpoint) return false
  const plain = (host: string): string => (loopbackOf(host) ? 'localhost' : host)
  const entries = hostEntriesOf(hosts).map(({ host, port }) => ({ host: plain(host), port }))
  const host = plain(endpoint.host)
  return portsOf({ host, port: Number(server.port) }).some((port) => {
    const cover = coverOf(entries, { host, port })
    return host === 'localhost' ? cover === 'name' : cover !== undefined
  })
}

/** The task's key through which its model could read its own pages, and so press their buttons. */
export function wayToTopics(
  { network, mcpServers, commands }: Task,
  { pages, replies }: Phone,
): string | undefined {
  if ([pages, replies].some((topic) => hostsLeadTo(topic, commands.hosts))) return 'commands.hosts'
  const ways = [
    { key: 'network', texts: network.map(({ url }) => url) },
    ...Object.entries(mcpServers).map(([name, { command = '', url = '', args, env }]) => ({
      key: `mcpServers.${name}`,
      texts: [command, url, ...args, ...Object.values(env)],
    })),
  ]
  return ways.find(({ texts }) =>
    texts
      .map((text) => orProblem(() => expandVariables(text)).value ?? text)
      .flatMap((text) => text.match(/https?:\/\/[^\s"']+/gi) ?? [])
      .some((address) => leadsTo(pages, address) || leadsTo(replies, address)),
  )?.key
}

export function refuseSelfApproval(task: Task, phone: Phone | null): void {
  const key = phone && wayToTopics(task, phone)
  if (key)
    throw new Refusal(
      `${key} reaches the ntfy topics that your phone decides through, so the model could approve its own requests. Take ${phone.pages.server.host} out of it, or use another ntfy server for paging.`,
    )
}
