name: Rename dockets
folder: folder
prompt: >
  Rename each delivery docket to supplier_date_weight, such as moran_2026-03-04_41.5kg.txt.
  Dates on the dockets are day first. If a docket cannot be read, leave it and say so.
model: script:script.mjs # remove this line to use a real model
limits:
  steps: 500
