name: Pull vendor orders
folder: folder
prompt: >
  Add every page of new orders to orders.json, starting from
  http://127.0.0.1:{port}/orders?page=1
# To use a real model, remove the next line and start the vendor yourself: node vendor.mjs {port}
model: script:script.mjs
staged: true
network:
  - url: http://127.0.0.1:{port}/orders
    per_minute: 120
    schema: page.schema.json
done_when:
  - files: orders.json
    schema: table.schema.json
