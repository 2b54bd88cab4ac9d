name: Fill in the licence sheet
folder: folder
prompt: Fill in the expiry date of every licence in licences.csv. Each row links to its entry in the register.
model: script:script.mjs # remove this line to use a real model
