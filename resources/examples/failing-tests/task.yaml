name: Make the tests pass
folder: folder
prompt: The tests are failing. Make them pass.
model: script:script.mjs # remove this line to use a real model
done_when:
  - command: npm test
