// The body that a webhook accepts. A service is known by the shape of its address.
import type { Summary } from '../../shared/views/summary.ts'

export interface Content {
  event: string
  text: string
  summary: Summary | null
}

interface Service {
  name: string
  address: RegExp
  body(content: Content): object
  /** Finds a failure in the text of an answer whose status says that all is well. */
  failure?: RegExp
}

/** Of Discord's 2,000 characters, less the fences. */
const DISCORD_LENGTH = 1990
const SUPPRESS_EMBEDS = 4

function discordBody({ text }: Content): object {
  const fitted = text.length > DISCORD_LENGTH ? `${text.slice(0, DISCORD_LENGTH - 1)}…` : text
  return {
    // Nothing in a code block is Markdown, and only a backtick can end one.
    content: `\`\`\`\n${fitted.toWellFormed().replaceAll('`', 'ˋ')}\n\`\`\``,
    allowed_mentions: { parse: [] },
    flags: SUPPRESS_EMBEDS,
  }
}

/** A TextRun, unlike a TextBlock, is not read as Markdown. Teams mentions only whom a card lists as entities. */
function teamsBody({ text }: Content): object {
  const body = text.split('\n').map((line, index) => ({
    type: 'RichTextBlock',
    inlines: [{ type: 'TextRun', text: line.replaceAll('{{', '{ {'), weight: index ? 'Default' : 'Bolder' }],
  }))
  const content = { type: 'AdaptiveCard', version: '1.2', body }
  return {
    type: 'message',
    attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content }],
  }
}

const SERVICES: readonly Service[] = [
  {
    name: 'Discord',
    address:
      /(?:\bdiscord(?:app)?\.com\/api(?:\/v\d+)?\/webhooks\/\d+|\/api(?:\/v\d+)?\/webhooks\/\d{17,20})\/[\w-]+\/?$/,
    body: discordBody,
  },
  {
    name: 'Teams',
    address: /^[^/]+\.webhook\.office\.com\/|\/webhook(?:b2)?\/[^/]+\/IncomingWebhook\//,
    body: teamsBody,
    failure: /HTTP error \d{3}|delivery failed(?!.*HTTP error \d{3})/i,
  },
  {
    name: 'Teams',
    address: /\/workflows\/[^/]+\/triggers\/manual\/paths\/invoke\/?$/,
    // Any other flow has an address of the same shape, and may read the usual fields.
    body: (content) => ({ ...content, ...teamsBody(content) }),
  },
  { name: 'Slack', address: /^hooks\.slack\.com\//, body: (content) => content },
]

export const serviceAt = ({ host, pathname }: URL): Service | undefined =>
  SERVICES.find(({ address }) => address.test(host + pathname))
