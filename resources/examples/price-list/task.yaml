name: Update price list
folder: folder
prompt: Put the new prices from letter.txt into prices/winter.csv. Change nothing else.
model: script:script.mjs # remove this line to use a real model
permissions:
  ask: [edit_file, write_file]
