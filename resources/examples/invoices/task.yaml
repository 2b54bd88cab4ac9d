name: Add up May's invoices
folder: folder
prompt: What do the invoices in may/ come to? Change nothing.
model: script:script.mjs # remove this line to use a real model
permissions:
  deny: [write_file, edit_file, move_file, delete_file]
