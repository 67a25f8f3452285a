// Gives each worktree its own build folder where the user's settings name one for all. Cargo judges
// freshness by time alone, so with a shared one it would take another tree's build for this one's.
import { basename, dirname, join, resolve } from 'node:path'
import type { Environment } from '../../../git/repository/discovery.js'
import { isInside } from '../../../system/folder.js'
import { readIfPresent } from '../../../system/read-file.js'

/** The variables to override. The folders that they name last for as long as the worktree does. */
export function ownBuildCaches(worktree: string, env: Environment): Record<string, string> {
  const caches = join(dirname(dirname(worktree)), 'private', basename(worktree), 'caches')
  const cargoSetting = cargoSettings(worktree, env)
  const folders = {
    CARGO_TARGET_DIR: {
      now: env.CARGO_TARGET_DIR || env.CARGO_BUILD_TARGET_DIR || cargoSetting('target-dir'),
      own: join(caches, 'cargo-target'),
    },
    CARGO_BUILD_BUILD_DIR: {
      now: env.CARGO_BUILD_BUILD_DIR || cargoSetting('build-dir'),
      own: join(caches, 'cargo-build'),
    },
    UV_PROJECT_ENVIRONMENT: { now: env.UV_PROJECT_ENVIRONMENT, own: join(worktree, '.venv') },
  }
  return Object.fromEntries(
    Object.entries(folders)
      .filter(([, { now }]) => now && !isInside(resolve(worktree, now), worktree))
      .map(([name, { own }]) => [name, own]),
  )
}

/** Returns a way to look up a path in the `[build]` table of Cargo's config files. */
function cargoSettings(worktree: string, env: Environment): (key: string) => string | undefined {
  const home = env.CARGO_HOME || join(env.HOME ?? '/', '.cargo')
  const files = [...upwardsFrom(worktree).map((folder) => join(folder, '.cargo')), home]
    .flatMap((folder) => ['config', 'config.toml'].map((name) => join(folder, name)))
    .map((file) => ({ base: dirname(dirname(file)), text: readIfPresent(file)?.toString() ?? '' }))
  return (key) => {
    const assignment = new RegExp(`^[^#\\n]*\\b${key}\\s*=\\s*["']([^"']+)`, 'm')
    for (const { base, text } of files) {
      const value = assignment.exec(text)?.[1]
      if (value) return resolve(base, value)
    }
    return undefined
  }
}

function upwardsFrom(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...upwardsFrom(dirname(folder))]
}
