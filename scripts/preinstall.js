// npm runs this before the install scripts of nodegit and better-sqlite3. Each then finds its
// binding ready, and neither downloads nor compiles. An install never changes system packages.
import { join } from 'node:path'
import { replaceDisturbedDependencies, undoStrayLink } from './setup/global-git-install.js'
import { offerAsPrebuild, packageFolder, provideNatives } from './setup/natives.js'
import { runSetup } from './setup/steps.js'
import { findMissing } from './setup/system-packages.js'

const root = join(import.meta.dirname, '..')

runSetup(() => {
  if (undoStrayLink(root)) return
  replaceDisturbedDependencies(root)
  // In a checkout, npm may call this before it has fetched the dependencies.
  if (!packageFolder(root, 'nodegit')) return
  provideNatives(root, findMissing)
  offerAsPrebuild(root)
})
