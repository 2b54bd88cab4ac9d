// A test must never reach a real model with the developer's key, nor use their weights.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC|OPENAI|OPENROUTER|OLLAMA|NIGHTDESK_OCR)_/.test(name)) delete process.env[name]
}
