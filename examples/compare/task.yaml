name: Count the cod
folder: orders
prompt: Read the orders, and write the number of crates of cod to deliver, and nothing else, to cod.txt.
done_when: [{ files: cod.txt }]
limits: { usd: 0.5, steps: 20 }
