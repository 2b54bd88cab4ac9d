name: One docket at a time
folder: folder
prompt: >
  Rename the delivery docket {item} to supplier_date_weight, such as moran_2026-03-04_41.5kg.txt.
  Its date is day first. If it cannot be read, report it as unknown.
model: script:script.mjs # remove this line to use a real model
items:
  files: 'scan-*'
  renamed_to: '^[a-z]+_\d{4}-\d\d-\d\d_[\d.]+kg\.txt$'
  separately: true
  parallel: 4
