name: Rename dockets, carelessly
folder: folder
prompt: >
  Rename each delivery docket to supplier_date_weight, such as moran_2026-03-04_41.5kg.txt.
  Dates on the dockets are day first. If a docket cannot be read, report it as unknown.
model: script:script.mjs # remove this line to use a real model
limits:
  steps: 500
items:
  files: 'scan-*'
  renamed_to: '^[a-z]+_\d{4}-\d\d-\d\d_[\d.]+kg\.\w+$'
