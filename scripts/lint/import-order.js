// Lint rule: imports follow the layers, and no two files or folders lead to each other. Imports of
// types count, since a reader has to follow them too.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import ts from 'typescript'
import { LAYERS } from './layers.js'

/** @type {import('eslint').Rule.RuleModule} */
export const importOrder = {
  meta: { type: 'problem', schema: [] },
  create(context) {
    const file = relative(context.cwd, context.filename)
    /** @param {{ source?: import('estree').Node | null }} node */
    const check = ({ source }) => {
      if (source?.type !== 'Literal' || !String(source.value).startsWith('.')) return
      const message = findFault(context.cwd, file, resolveImport(file, String(source.value)))
      if (message) context.report({ node: source, message })
    }
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportNamedDeclaration: check,
      ExportAllDeclaration: check,
    }
  },
}

/**
 * What is wrong with `file` importing `imported`, if anything. Both are relative to `root`.
 * @type {(root: string, file: string, imported: string) => string | undefined}
 */
export function findFault(root, file, imported) {
  const [own, other] = [file.split('/'), imported.split('/')]
  const depth = own.findIndex((name, at) => name !== other[at])
  const [folder, from = '', to = ''] = [own.slice(0, depth).join('/'), own[depth], other[depth]]

  const rows = LAYERS[folder]
  if (rows) {
    /** @param {string} part */
    const rowOf = (part) => rows.findIndex((row) => row.includes(part))
    const unlisted = [from, to].find((part) => rowOf(part) < 0)
    if (unlisted) return `Give '${folder}/${unlisted}' a row in scripts/lint/layers.js.`
    if (rowOf(from) < rowOf(to)) return undefined
    const order = rows.map((row) => row.join(', ')).join(' → ')
    return `'${from}' may not import '${to}'. In ${folder}, imports point one way: ${order}.`
  }
  const wayBack = findWay(root, folder, to, from)
  return wayBack && `This import closes a circle in ${folder}: ${[from, ...wayBack].join(' → ')}.`
}

/**
 * A chain of imports between two parts of a folder.
 * @type {(root: string, folder: string, from: string, to: string, visited?: Set<string>) => string[] | undefined}
 */
function findWay(root, folder, from, to, visited = new Set()) {
  if (from === to) return [to]
  if (visited.has(from)) return undefined
  visited.add(from)
  for (const imported of importsOf(root, join(folder, from))) {
    const [next = ''] = relative(folder, imported).split('/')
    const rest = next !== '..' && findWay(root, folder, next, to, visited)
    if (rest) return [from, ...rest]
  }
  return undefined
}

const parsed = new Map()

/**
 * The project's files that a file, or any file in a folder, imports.
 * @type {(root: string, path: string) => string[]}
 */
function importsOf(root, path) {
  const place = join(root, path)
  if (!existsSync(place)) return []
  const stats = statSync(place)
  if (stats.isDirectory()) {
    return readdirSync(place).flatMap((name) => importsOf(root, join(path, name)))
  }
  if (parsed.get(place)?.mtimeMs !== stats.mtimeMs) {
    const imports = ts
      .preProcessFile(readFileSync(place, 'utf8'))
      .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
      .map(({ fileName }) => resolveImport(path, fileName))
    parsed.set(place, { mtimeMs: stats.mtimeMs, imports })
  }
  return parsed.get(place).imports
}

/** @type {(file: string, specifier: string) => string} */
function resolveImport(file, specifier) {
  return join(dirname(file), specifier).replace(/\.js$/, '.ts')
}
