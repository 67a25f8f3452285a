// A manifest may name a project beside the checkout, as in `path = "../lib"`. Worktrees lie
// elsewhere, so a link to that project is put where the same relative path leads from them.
import { existsSync, rmSync, symlinkSync } from 'node:fs'
import { basename, dirname, join, posix, resolve } from 'node:path'
import { git } from '../../git/repository/run.js'
import { writeDurably } from '../../system/durable.js'
import { errorCode } from '../../system/errors.js'
import { isInside } from '../../system/folder.js'
import { ifVisible } from '../../system/process-state.js'
import { readIfPresent } from '../../system/read-file.js'
import { nameOf, type TreePath } from '../../system/tree-path.js'
import type { Worktree } from '../checkout/files/worktree.js'

const MANIFESTS = [
  ...['package.json', 'pnpm-workspace.yaml', 'tsconfig.json', 'pyproject.toml', 'requirements.txt'],
  ...['Cargo.toml', 'go.mod', 'go.work', 'CMakeLists.txt', 'Makefile', 'Package.swift', 'pom.xml'],
  ...[
    'settings.gradle',
    'settings.gradle.kts',
    'Gemfile',
    'composer.json',
    'mix.exs',
    'pubspec.yaml',
  ],
]
const UPWARD_PATH = /(?:\.\.\/)+[^\s"'`,;:()<>[\]{}*$]+/g
const HOME_FOLDERS = ['workspaces', 'checks', 'integration', 'private', 'trash']
const NO_MATCH = 1

/** Links each project that the worktree's manifests name outside it, and those that these name. */
export async function linkPathDependencies(root: string, worktree: Worktree): Promise<void> {
  const top = worktree.repository.root
  const home = dirname(dirname(top))
  const paths = new Set(await outsidePaths(worktree))
  for (const path of paths) {
    const [link, target] = [resolve(top, topFolderOf(path)), resolve(root, topFolderOf(path))]
    const isOurs = dirname(link) === home && HOME_FOLDERS.includes(basename(link))
    // A link that led back to the root would have a check test the root's sources.
    if (!isInside(link, home) || isOurs || isInside(root, target)) continue
    // A folder that is no project may be one for build output, which trees must not share.
    const manifests = MANIFESTS.flatMap(
      (name) => ifVisible(() => readIfPresent(resolve(root, path, name))) ?? [],
    )
    if (manifests.length === 0 && !existsSync(join(target, '.git'))) continue
    makeLink(target, link)
    for (const further of leavingPaths(path, manifests.join('\n'))) paths.add(further)
  }
}

/** Has the worktree's manifests read again, if one of them is among the paths that changed. */
export function forgetPathDependencies(worktree: Worktree, changed: readonly TreePath[]): void {
  if (changed.some((path) => MANIFESTS.includes(nameOf(path))))
    rmSync(cacheOf(worktree), { force: true })
}

/** The paths in the worktree's manifests that leave it, as seen from its top. */
async function outsidePaths(worktree: Worktree): Promise<string[]> {
  const cached = readIfPresent(cacheOf(worktree))
  if (cached) return cached.toString().split('\0').filter(Boolean)
  const pathspecs = MANIFESTS.map((name) => `:(glob)**/${name}`)
  const plainly = ['--no-color', '--no-line-number', '--no-column', '--no-recurse-submodules']
  const args = ['grep', ...plainly, '-zIF', '../', '--', ...pathspecs]
  const { stdout } = await git(worktree.repository, args, { expect: [NO_MATCH] })
  const paths = [...stdout.toString().matchAll(/([^\0]*)\0([^\n]*)\n/g)].flatMap(([, file, line]) =>
    leavingPaths(posix.dirname(file!), line!),
  )
  writeDurably(cacheOf(worktree), [...new Set(paths)].join('\0'), { sync: false })
  return paths
}

function leavingPaths(directory: string, text: string): string[] {
  return (text.match(UPWARD_PATH) ?? [])
    .map((path) => posix.join(directory, path))
    .filter((path) => path.startsWith('../'))
}

/** `../lib` for `../lib/crates/core`. */
function topFolderOf(path: string): string {
  return /^(\.\.\/)+[^/]*/.exec(path)![0]
}

function makeLink(target: string, link: string): void {
  try {
    // A link that leads nowhere is from before the root was moved.
    if (!existsSync(link)) rmSync(link, { force: true })
    symlinkSync(target, link)
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error
  }
}

function cacheOf({ folder }: Worktree): string {
  return join(folder, 'path-dependencies')
}
