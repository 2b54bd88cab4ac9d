name: Fill in March's deliveries
folder: folder
prompt: >-
  Fill in the date and net weight of each row of deliveries.xlsx from its docket, and add formulas for the
  amounts and the totals. Leave a row empty and report it if its docket is missing or cannot be read.
permissions:
  ask: [edit_sheet]
done_when:
  - files: deliveries.xlsx
  - unchanged: dockets/**
model: script:script.mjs # remove this line to use a real model
