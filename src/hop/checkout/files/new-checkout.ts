import { ConversionRules } from '../../../git/index/conversion.js'
import { recordCheckout } from '../../../worktree/status/checkout-record.js'
import { ConversionCache } from './conversion-cache.js'
import { configOf, statusOf, type Worktree } from './worktree.js'

/** Records that Git has just checked out `tree` here, so that no file needs reading twice. */
export async function learnCheckout(worktree: Worktree, tree: string): Promise<void> {
  const config = await configOf(worktree)
  const rules = new ConversionRules(worktree.repository, config)
  const isVerbatim =
    config.flag('core.symlinks', true) &&
    !rules.inWholeWorktree().some((each) => each.filters || each.addsCr)
  if (isVerbatim) return recordCheckout(worktree.repository, tree)
  // Nobody can have edited the new files yet, so each is the converted form of its blob.
  const cache = new ConversionCache(worktree, rules)
  for (const { path, inTree, onDisk } of (await statusOf(worktree, tree)).differences) {
    if (inTree && onDisk?.kind === 'file') cache.set(path, onDisk.oid, inTree.oid)
  }
  cache.save()
}
