// Makes `npm install -g <Git URL>` work. npm builds the package by running `npm install` in a
// temporary clone, but leaves `--global` set for it. That inner install replaces the destination
// with a link to the clone, while the outer one is still unpacking dependencies there. Left alone,
// the result is a dangling link or a folder with files missing.
import * as fs from 'node:fs'
import { join } from 'node:path'
import { npmInstall } from './dependencies.js'

// It travels from the clone to the destination among the package's files.
const MARKER = 'dist/dependencies-disturbed'

/**
 * In the clone: takes the link away again. False if this is any other kind of install.
 * @param {string} root
 */
export function undoStrayLink(root) {
  const { _PACOTE_NO_PREPARE_: preparing, npm_config_global_prefix: prefix = '' } = process.env
  if (!preparing) return false
  const destination = join(prefix, 'lib', 'node_modules', manifestOf(root).name)
  const linked = fs.lstatSync(destination, { throwIfNoEntry: false })?.isSymbolicLink()
  if (!linked || fs.realpathSync(destination) !== root) return false
  fs.unlinkSync(destination)
  fs.mkdirSync(destination, { recursive: true })
  fs.mkdirSync(join(root, 'dist'), { recursive: true })
  fs.writeFileSync(join(root, MARKER), '')
  discard(join(root, 'node_modules'))
  return true
}

/**
 * At the destination, once npm has finished unpacking: fetches the dependencies again.
 * @param {string} root
 */
export function replaceDisturbedDependencies(root) {
  if (!fs.existsSync(join(root, MARKER))) return
  const staging = fs.mkdtempSync(join(root, 'staging-'))
  const { dependencies } = manifestOf(root)
  fs.writeFileSync(join(staging, 'package.json'), JSON.stringify({ dependencies }))
  npmInstall(staging)
  discard(join(root, 'node_modules'))
  fs.renameSync(join(staging, 'node_modules'), join(root, 'node_modules'))
  discard(staging)
  discard(join(root, MARKER))
}

/** @param {string} root */
function manifestOf(root) {
  return JSON.parse(fs.readFileSync(join(root, 'package.json'), 'utf8'))
}

/** @param {string} path */
function discard(path) {
  fs.rmSync(path, { recursive: true, force: true, maxRetries: 10 })
}
