// A test must never reach a real model with the developer's key.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC|OPENAI|OPENROUTER|OLLAMA)_/.test(name)) delete process.env[name]
}
