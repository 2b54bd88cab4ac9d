// What `doctor` says of the proxy and the certificate authorities. It contacts nothing.
import { formatList, plural } from '../../shared/text/format.ts'
import { exemptions, proxyOf } from '../network/proxy.ts'
import { authorityFiles } from '../network/trust.ts'
import type { Finding } from './provider-checks.ts'

function routes(): string {
  const [secure, plain] = [proxyOf('https:'), proxyOf('http:')]
  if (!secure && !plain) return 'No proxy is set.'
  const way = (proxy: typeof secure) =>
    proxy
      ? `through ${proxy.url.host} (${proxy.variable}${proxy.url.username && ', with a login'})`
      : 'direct'
  const exempt = formatList(['this machine', ...exemptions()])
  return `HTTPS goes ${way(secure)}, and HTTP ${way(plain)}. No proxy is used for ${exempt}.`
}

export function checkNetwork(): Finding {
  const files = authorityFiles()
  const lines = files.map(({ variable, file, certificates: { length } }) =>
    length > 0
      ? `So ${length === 1 ? 'is' : 'are'} ${plural(length, 'certificate')} in ${file} (${variable}).`
      : `No certificate can be read from ${file}, which ${variable} names.`,
  )
  return {
    status: files.every(({ certificates }) => certificates.length > 0) ? 'ok' : 'warning',
    detail: [routes(), "Node's certificate authorities and the system's are trusted.", ...lines].join(' '),
  }
}
