// Every command loads yargs and string-width. As they come, they add some 45 ms to each.
import type { Plugin } from 'esbuild'

// In place of yargs' platform shim for Node. That one sets up `process.stdout`, looks for a
// package.json from the current directory up, and throws as it loads if that directory is gone.
const YARGS_SHIM = `
import path from 'node:path'
import cliui from 'cliui'
import stringWidth from 'string-width'
import y18n from 'y18n'
import Parser from 'yargs-parser'

const nothing = () => {}
export default {
  Parser,
  cliui,
  path,
  stringWidth,
  y18n: y18n({ directory: __dirname, updateFiles: false }),
  assert: { strictEqual: nothing, notStrictEqual: nothing },
  findUp: nothing,
  getEnv: nothing,
  mainFilename: '/',
  process: { argv: () => [] },
}`

export const lightYargs: Plugin = {
  name: 'light-yargs',
  setup(bundler) {
    bundler.onLoad({ filter: /\/yargs\/lib\/platform-shims\/esm\.mjs$/ }, () => ({
      contents: YARGS_SHIM,
    }))
    // These two set up Unicode tables as they load, so they are loaded when first called.
    bundler.onResolve({ filter: /^(cliui|string-width)$/, namespace: 'file' }, ({ path }) => ({
      namespace: 'on-first-call',
      path,
    }))
    bundler.onLoad({ filter: /./, namespace: 'on-first-call' }, ({ path }) => ({
      contents: `export default (...args) => require('${path}').default(...args)`,
      resolveDir: process.cwd(),
    }))
  },
}
