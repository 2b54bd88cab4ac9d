import { z } from 'zod'

// The CSP forbids eval, which zod tries as soon as a schema is declared. This must be imported first.
z.config({ jitless: true })
