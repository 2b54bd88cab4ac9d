name: Rename dockets, carelessly
folder: folder
prompt: >
  Read the supplier, date and net weight from each delivery docket.
  Dates on the dockets are day first. If a docket cannot be read, report it as unknown.
model: script:script.mjs # remove this line to use a real model
limits:
  steps: 500
items:
  files: '*.jpg'
  fields: { supplier: text, date: date, weight: number }
  rename: '{supplier}_{date}_{weight}kg'
  table: deliveries.csv
  second_reader: true
