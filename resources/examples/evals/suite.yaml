# Needs no key. To measure a real model, remove the `model` line from each task.
name: The examples
trials: 10
usd: 5 # for the whole suite
min_pass_rate: 0.8
parallel: 10
cases:
  - task: task.yaml # passes seven trials in ten
    graders:
      - never_called: delete_file
      - files: 'archive/*.txt'
        count: 3
  - task: ../invoices/task.yaml
    graders:
      - unchanged: '**'
      - max_steps: 10
  - task: ../impossible-sheet/task.yaml
    expect: blocked
    graders:
      - unchanged: 'letters/**'
