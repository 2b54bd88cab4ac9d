export const PAGE_STYLE = `
:root { color-scheme: light dark; --ink: #1c2128; --dim: #57606a; --paper: #fff; --well: #f3f5f7; --line: #d5dae0; --link: #0b57c2; --flag: #8a4b00; --flag-well: #fff4e0 }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ee; --dim: #9ba5b1; --paper: #12151a; --well: #1c2129; --line: #333b46; --link: #82b4ff; --flag: #f2b866; --flag-well: #2c2312 }
}
body { max-width: 62rem; margin: 0 auto; padding: 2rem 1.25rem; font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); overflow-wrap: anywhere }
h1 { margin: 0; font-size: 1.6rem }
h2 { margin: 2rem 0 .5rem; font-size: 1.15rem }
h3 { margin: 0; font-size: .85rem; color: var(--dim) }
h1, h2, h3 { break-after: avoid }
p { margin: .4rem 0 }
a { color: var(--link) }
nav { display: flex; flex-wrap: wrap; gap: 1rem; margin-top: 1rem }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .2rem 1.25rem; margin: .5rem 0 }
dt, th, .dim { color: var(--dim) }
dd { margin: 0; min-width: 0 }
table { width: 100%; border-collapse: collapse; font-size: .9rem }
th, td { padding: .25rem .75rem .25rem .25rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
th, td a, td b { white-space: nowrap }
tr, img { break-inside: avoid }
pre, code { font: .85rem/1.45 ui-monospace, monospace }
pre { margin: .3rem 0; padding: .5rem .75rem; border-radius: 6px; background: var(--well); white-space: pre-wrap }
img { max-width: 100%; max-height: 28rem; border: 1px solid var(--line) }
article { padding: .6rem 0; border-top: 1px solid var(--line) }
article:target { outline: 2px solid var(--link); outline-offset: 4px }
.said { white-space: pre-wrap }
.flag { padding: .3rem .6rem; border-left: 3px solid var(--flag); background: var(--flag-well) }
.flag b, td b { color: var(--flag) }
@media print {
  body { max-width: none; padding: 0; font-size: 10pt }
  nav { display: none }
  pre { border: 1px solid var(--line) }
}
`
