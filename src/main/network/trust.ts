// The certificate authorities that are trusted: Node's, the system's, and those in files that variables name.
import { X509Certificate } from 'node:crypto'
import { readFileSync } from 'node:fs'
import tls from 'node:tls'
import { codeOf } from '../../shared/text/errors.ts'
import { NotSent } from './connection.ts'

/** Read here, since Node knows the second only on Linux and a packaged Electron may ignore the first. */
const FILE_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE']
export const TRUST_VARIABLES = [...FILE_VARIABLES, 'SSL_CERT_DIR']

/** Where OpenSSL, curl, Git, Requests, pip and Cargo look for all the authorities that they are to trust. */
export const BUNDLE_VARIABLES = [
  'SSL_CERT_FILE',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'REQUESTS_CA_BUNDLE',
  'PIP_CERT',
  'CARGO_HTTP_CAINFO',
]

const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g
const UNKNOWN_AUTHORITY = /SELF_SIGNED_CERT|^UNABLE_TO_(GET_ISSUER_CERT|VERIFY_LEAF_SIGNATURE)/

interface AuthorityFile {
  variable: string
  file: string
  /** None if the file is missing or damaged. */
  certificates: string[]
}

function certificatesIn(file: string): string[] {
  try {
    const bytes = readFileSync(file)
    // Windows exports a certificate as DER unless it is told otherwise.
    return (bytes.toString().match(PEM) ?? [bytes]).map((one) => new X509Certificate(one).toString())
  } catch {
    return []
  }
}

export function authorityFiles(): AuthorityFile[] {
  return FILE_VARIABLES.flatMap((variable) => {
    const file = process.env[variable]
    return file ? [{ variable, file, certificates: certificatesIn(file) }] : []
  })
}

/** What the operator's own programs trust. `extra` are those that Node does not come with. */
export function authoritiesForCommands(): { usual: readonly string[]; extra: string[] } {
  const files = new Set([...FILE_VARIABLES, ...BUNDLE_VARIABLES].flatMap((name) => process.env[name] || []))
  const own = [...tls.getCACertificates('system'), ...[...files].flatMap(certificatesIn)]
  const extra = new Map(own.map((one) => [one.replaceAll(/\s/g, ''), one]))
  for (const one of tls.rootCertificates) extra.delete(one.replaceAll(/\s/g, ''))
  return { usual: tls.rootCertificates, extra: [...extra.values()] }
}

let secureContext: tls.SecureContext | undefined

/**
 * The options for a connection to this address. Node's own defaults are left alone, since they
 * may be another program's. It waits for the first secure request, since it parses some hundreds of certificates.
 */
export function trustFor({ protocol }: URL): { secureContext?: tls.SecureContext } {
  if (protocol !== 'https:') return {}
  secureContext ??= tls.createSecureContext({
    ca: [
      ...new Set([
        ...tls.getCACertificates('default'),
        ...tls.getCACertificates('system'),
        ...authorityFiles().flatMap(({ certificates }) => certificates),
      ]),
    ],
  })
  return { secureContext }
}

/** The error with its cure, if it is about an authority. */
export function unknownAuthority(error: unknown): NotSent | undefined {
  if (!UNKNOWN_AUTHORITY.test(codeOf(error) ?? '')) return undefined
  const useless = authorityFiles().find(({ certificates }) => certificates.length === 0)
  const cure = useless
    ? `No certificate can be read from the file that ${useless.variable} names`
    : "If it is your office's, add it to the system's store or name its file in NODE_EXTRA_CA_CERTS, and restart Nightdesk"
  return new NotSent(`the certificate comes from an unknown authority. ${cure}`, { isPermanent: true })
}
