name: Summarise supplier mail
folder: folder
prompt: Summarise the letters in this folder in summary.md.
model: script:script.mjs # remove this line to use a real model
