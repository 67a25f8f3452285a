// What the tests of Hyperion share. The SDK is the built one, as users get it.
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { query } from './database.js'
import { packageRoot, type Place, Sandbox } from './sandbox.js'

const require = createRequire(import.meta.url)
export const SDK = join(packageRoot, 'dist', 'lib', 'sdk.cjs')
export const sdk: typeof import('../../src/index.js') = require(SDK)

export const FILES = { a: 'a\n', b: 'b\n', 'src/c': 'c\n', '.gitignore': '*.log\n.env*\ndata/\n' }
export const UNCHANGED = { created: [], modified: [], deleted: [] }

/** A workspace that is disposed with the test. What it warns of is in `warnings`. */
export function open(t, place: Place, options = {}) {
  const warnings: string[] = []
  const workspace = new sdk.HyperionWorkspace({
    workspaceRoot: place.root,
    env: place.env,
    onWarning: (message) => warnings.push(message),
    ...options,
  })
  t.teardown(() => workspace.dispose())
  return Object.assign(workspace, { warnings })
}

export function setUp(t, files: Record<string, string | Buffer> | null = FILES, options = {}) {
  const sandbox = new Sandbox(t)
  const repo = sandbox.repo(files ?? undefined)
  return { sandbox, repo, workspace: open(t, repo, options) }
}

/** All that a rollback promises to put back. */
export function stateOf(repo: Place) {
  return {
    files: repo.picture(),
    index: repo.git('ls-files', '--stage', '-v'),
    status: repo.git('--no-optional-locks', 'status', '--porcelain'),
  }
}

/** Checkpoints, runs `script`, and holds that rollback undoes it and that redo does it again. */
export async function assertUndone(t, repo: Place, workspace, script: string) {
  const before = stateOf(repo)
  const id = await workspace.snapshot()
  repo.sh(script)
  const after = stateOf(repo)
  t.notSame(after, before, 'the script changes something')
  const restored = await workspace.rollback(id)
  t.strictSame(stateOf(repo), before, 'rolled back')
  await workspace.redo()
  t.strictSame(stateOf(repo), after, 'redone')
  await workspace.rollback(id)
  t.strictSame(stateOf(repo), before, 'rolled back again')
  return restored
}

/** Runs one statement on store.db. */
export function sql(repo: Place, statement: string, ...parameters: unknown[]) {
  return query(repo.path('.git/hyperion/store.db'), statement, ...parameters)
}

export function isStored(repo: Place, content: string | Buffer) {
  const oid = repo.ok('git', ['hash-object', '--stdin'], content)
  return sql(repo, 'SELECT 1 FROM contents WHERE oid = ?', oid).length > 0
}

export function journalOf(repo: Place, id: string) {
  return JSON.parse(repo.read(`.hyperion/checkpoints/${id}/journal.json`))
}

const monitorGit = process.env.HOP_TEST_FSMONITOR_GIT

/** Each change source, with the reason to skip it here if there is one. */
export const SOURCES = [
  { name: 'scan', skip: false },
  { name: 'inotify', skip: process.platform !== 'linux' && 'inotify needs Linux' },
  {
    name: 'fsmonitor',
    skip: !monitorGit && 'HOP_TEST_FSMONITOR_GIT does not name a Git that has fsmonitor--daemon',
  },
]

/** A repository that is watched by the named source. */
export function watchedBy(t, name: string, files: Record<string, string> = FILES) {
  const sandbox = new Sandbox(t, { env: { HOP_WATCHER: name } })
  if (name === 'fsmonitor') sandbox.env.PATH = `${dirname(monitorGit!)}:${sandbox.env.PATH}`
  const repo = sandbox.repo(files)
  if (name === 'fsmonitor') t.teardown(() => void repo.run('git', ['fsmonitor--daemon', 'stop']))
  return repo
}

/** Git's daemon on Linux goes on reporting a moved directory's subdirectories by their old paths. */
export function losesMovedDirectories(source: string) {
  return source === 'fsmonitor' && process.platform === 'linux'
}
