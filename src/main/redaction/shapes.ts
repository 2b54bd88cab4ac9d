// Credentials that the rule set lacks, or finds only between spaces. Each pattern runs in linear time.
import type { Shape } from './spans.ts'

const PLACEHOLDER = /^(?:\$\{.*\}|\$\(.*\)|\$[A-Z_]+|#?\{.*\}|%s|%\w+%|\*+)$/
/** As in `http://host:8080?to=ann@example.com`. */
const PORT = /^\d{1,5}[?#,;|')]/

export const CREDENTIAL_SHAPES: readonly Shape[] = [
  { kind: 'anthropic-token', pattern: /sk-ant-[\w-]{20,}/g },
  { kind: 'github-token', pattern: /gh[pousr]_[A-Za-z\d]{36}(?:(?!gh[pousr]_)[A-Za-z\d]){0,219}/g },
  { kind: 'aws-token', pattern: /(?:(?<![A-Z])|(?<=%[\dA-F]{2}))A[KS]IA[A-Z\d]{16}(?![A-Z\d])/g },
  {
    kind: 'aws-token',
    pattern: /secret_?access_?key[\\"' \t]{0,20}(?:=>|[:=])[\\"' \t]{0,20}([a-z\d/+]{40,})/dgi,
  },
  { kind: 'slack-token', pattern: /xox[abpr]-\d{8,}(?:-[A-Za-z\d]{1,64}){1,5}/g },
  { kind: 'google-token', pattern: /AIza[\w-]{35}(?![A-Za-z\d])/g },
  { kind: 'reply-token', pattern: /ndreply_[\da-f]{32}/g },
  { kind: 'npm-token', pattern: /_authToken=["']?([\w.+/=-]{8,})/dg },
  {
    kind: 'jwt',
    // The optional part lets a long word be passed over once, rather than tried from each `eyJ` in it.
    pattern: /eyJ[\w-]{8,}(?:\.eyJ[\w-]+\.[\w-]{8,})?/g,
    accepts: (found) => found.includes('.'),
  },
  {
    kind: 'url-credential',
    pattern: /:\\?\/\\?\/[^\s:/?#"<>[\\]{0,256}:([^\s/"<>\\]{1,2000})@/dg,
    accepts: (found) => !PLACEHOLDER.test(found) && !PORT.test(found),
  },
  {
    kind: 'url-credential',
    pattern: /:\/\/([\w-]{20,})(?::|:x-oauth-basic)?@/dg,
    accepts: (found) => /\d/.test(found),
  },
  {
    kind: 'url-credential',
    pattern:
      /[?&](?:(?:access|auth|private|refresh)_token|api[_-]?key|client_secret|password|x-amz-signature)=([\w.~%+/=-]{8,})/dgi,
  },
]
