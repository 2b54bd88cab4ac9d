#!/usr/bin/env node
import { buildIfMissing } from './launcher/checkout.js'
import { launch } from './launcher/node.js'

await launch(buildIfMissing)
await import(new URL('../out/main/cli.js', import.meta.url).href)
