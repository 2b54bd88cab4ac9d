// A test must not depend on the developer's proxy or authorities. `test:real` keeps them for its downloads.
for (const name of Object.keys(process.env)) {
  if (/^((https?|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i.test(name)) delete process.env[name]
}
