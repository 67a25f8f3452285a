import { ConversionRules } from '../../git/conversion.js'
import { recordCheckout } from '../../worktree/checkout-record.js'
import { ConversionCache } from './conversion-cache.js'
import { configOf, type DiskSite, surveySite } from './site.js'

/** Records that Git has just written this site from `tree`, so that no file needs reading twice. */
export async function learnCheckout(site: DiskSite, tree: string): Promise<void> {
  const config = await configOf(site)
  const rules = new ConversionRules(site.repository, config)
  const isVerbatim =
    config.flag('core.symlinks', true) &&
    !rules.inWholeTree().some((each) => each.filters || each.addsCr)
  if (isVerbatim) return recordCheckout(site.repository, tree)
  // Nobody else has been told of these files, so each stands for the blob that it was made from.
  const cache = new ConversionCache(site, rules)
  for (const { path, inTree, onDisk } of (await surveySite(site, tree)).differences) {
    if (inTree && onDisk?.kind === 'file') cache.set(path, onDisk.oid, inTree.oid)
  }
  cache.save()
}
