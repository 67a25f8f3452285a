// The page as one HTML file. Users' text is only in JSON, from which the script makes text nodes.
// Its Content-Security-Policy lets nothing load or run but its own script and style.
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import type { Report } from '../../hop/views/report.js'
import { packageFile } from '../../system/package.js'
import { safeJson } from '../text.js'

export function reportDocument(report: Report): string {
  const json = safeJson(report).replaceAll('<', '\\u003c')
  return document("'none'", `<script type="application/json" id="report">${json}</script>`)
}

/** The same page with no data in it, which then asks the server that it came from. */
export function liveDocument(): string {
  return document("'self'", '')
}

function document(mayConnectTo: string, data: string): string {
  const script = readFileSync(packageFile('dist', 'lib', 'report.js'), 'utf8')
  const style = readFileSync(packageFile('dist', 'lib', 'report.css'), 'utf8')
  const policy = `default-src 'none'; script-src ${policyHash(script)}; style-src ${policyHash(style)}; connect-src ${mayConnectTo}; base-uri 'none'; form-action 'none'`
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Hop</title>
<style>${style}</style>
<body>
<noscript>This page needs JavaScript. It loads nothing from elsewhere.</noscript>
${data}
<script>${script}</script>
</html>
`
}

function policyHash(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`
}
