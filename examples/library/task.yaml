name: Check an order
folder: folder
prompt: Say whether the stock covers order.txt.
model: script:script.yaml # remove this line to use a real model
