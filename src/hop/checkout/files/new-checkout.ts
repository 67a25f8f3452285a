import { ConversionRules } from '../../../git/index/conversion.js'
import { recordCheckout } from '../../../worktree/status/checkout-record.js'
import { ConversionCache } from './conversion-cache.js'
import { configOf, type Worktree, statusOf } from './worktree.js'

/** Records that Git has just written this site from `tree`, so that no file needs reading twice. */
export async function learnCheckout(worktree: Worktree, tree: string): Promise<void> {
  const config = await configOf(worktree)
  const rules = new ConversionRules(worktree.repository, config)
  const isVerbatim =
    config.flag('core.symlinks', true) &&
    !rules.inWholeTree().some((each) => each.filters || each.addsCr)
  if (isVerbatim) return recordCheckout(worktree.repository, tree)
  // Nobody else has been told of these files, so each stands for the blob that it was made from.
  const cache = new ConversionCache(worktree, rules)
  for (const { path, inTree, onDisk } of (await statusOf(worktree, tree)).differences) {
    if (inTree && onDisk?.kind === 'file') cache.set(path, onDisk.oid, inTree.oid)
  }
  cache.save()
}
