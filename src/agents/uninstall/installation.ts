// Finds what both tools keep for a repository. It reads Git's files and not hop.db, so that a
// repository with damaged records can be cleared too.
import { existsSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { readConfig } from '../../git/repository/config.js'
import { repositoryAt } from '../../git/repository/discovery.js'
import type { Repository } from '../../git/repository/repository.js'
import { allEntries, isLinked, listWorktrees } from '../../git/worktrees.js'
import { ROOT_POINTER } from '../../hop/project.js'
import { homeFor } from '../../hop/workspaces/pool/home-folder.js'
import { pathsIn } from '../../system/folder.js'
import { readText } from '../../system/read-file.js'
import { isTracked } from '../installed-files.js'

export interface Installation {
  /** The user's own worktrees. Each can have checkpoints, attempts and agents' settings. */
  checkouts: Checkout[]
  /** Hop's worktrees. One that was moved, or belongs to the clone that this is a copy of, has no path. */
  worktrees: { name: string; path?: string }[]
  /** The folders that hold Hop's worktrees and their trash. */
  homes: string[]
}

export interface Checkout {
  repository: Repository
  /** Where its workspaces go. Null if that is inside it. */
  home: string | null
}

export async function findInstallation(repository: Repository): Promise<Installation> {
  const others = (await listWorktrees(repository)).flatMap(({ root }) => repositoryAt(root) ?? [])
  const own = others.filter(
    ({ gitDir, commonDir }) =>
      commonDir === repository.commonDir &&
      gitDir !== repository.gitDir &&
      !existsSync(join(gitDir, ROOT_POINTER)),
  )
  const checkouts: Checkout[] = []
  const homes: (string | null)[] = []
  for (const each of [repository, ...own.map((location) => ({ ...repository, ...location }))]) {
    const settings = { repository: each, config: await readConfig(each) }
    checkouts.push({ repository: each, home: homeFor(settings, 'workspace') })
    const inside = join(each.root, '.hop')
    homes.push(
      homeFor(settings, 'check'),
      (await isTracked(each, `${inside}/.gitignore`)) ? null : inside,
    )
  }
  const worktrees = hopWorktrees(repository)
  homes.push(...worktrees.map(({ path }) => (path ? dirname(dirname(path)) : null)))
  return { checkouts, worktrees, homes: [...new Set(homes)].filter((home) => home !== null) }
}

export function binsOf(home: string): string[] {
  return pathsIn(join(home, 'trash')).filter((bin) => /^\d+-(AT_|hop-)/.test(basename(bin)))
}

function hopWorktrees(repository: Repository): Installation['worktrees'] {
  return allEntries(repository)
    .filter((entry) => existsSync(join(entry, ROOT_POINTER)))
    .map((entry) => {
      const path = dirname(resolve(entry, readText(join(entry, 'gitdir'))?.trimEnd() ?? ''))
      const name = basename(entry)
      return isLinked(repository, name, path) ? { name, path } : { name }
    })
}
