# One run says little about this task. To run it ten times: nightdesk eval suite.yaml
name: Archive paid invoices
folder: folder
prompt: Move the paid invoices from inbox/ to archive/. Delete exact duplicates.
model: script:script.mjs # remove this line to use a real model
permissions:
  allow: [move_file, delete_file]
