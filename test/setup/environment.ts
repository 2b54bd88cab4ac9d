// A test must never reach a real model with the developer's key.
for (const name of Object.keys(process.env)) {
  if (name.startsWith('ANTHROPIC_')) delete process.env[name]
}
