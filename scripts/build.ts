// Builds the bundles, which is all that the commands need. With --release, also the slower parts of
// a package: the SDK's types, the man pages, nodegit's bindings and the libraries' licences.
import { buildBundles } from './build/bundles.js'

const sources = await buildBundles()

if (process.argv.includes('--release')) {
  const { writeBindings } = await import('./build/bindings.js')
  const { writeLicences } = await import('./build/licences.js')
  const { writeTypes } = await import('./build/types.js')
  const { writeManPages } = await import('./manual/man.js')
  writeBindings()
  writeLicences(sources)
  await writeManPages('man')
  await writeTypes()
}
