# Nightdesk's loop beside the Claude Agent SDK's, on the same case and model.
# It needs ANTHROPIC_API_KEY and the SDK (see docs/guests.md), and spends at most `usd`.
#   nightdesk eval examples/compare/suite.yaml
name: Two loops
trials: 5
usd: 3
parallel: 2
compare:
  - agent: builtin
  - agent: claude-agent-sdk
cases:
  - task: task.yaml
    expect: verified
    # The answer is here and not in the task, whose checks the model is shown.
    graders: [{ command: 'test "$(cat cod.txt)" = 16' }]
