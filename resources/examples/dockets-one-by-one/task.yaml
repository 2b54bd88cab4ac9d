name: One docket at a time
folder: folder
prompt: >
  Read the supplier, date and net weight from the delivery docket {item}.
  Its date is day first. If it cannot be read, report it as unknown.
model: script:script.mjs # remove this line to use a real model
items:
  files: '*.jpg'
  fields: { supplier: text, date: date, weight: number }
  rename: '{supplier}_{date}_{weight}kg'
  table: deliveries.csv
  separately: true
  parallel: 4
