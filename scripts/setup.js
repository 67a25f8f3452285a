// Makes a fresh clone ready to build, or with --tests to test. With --no-compile, nodegit comes from
// the cache or not at all. Each step looks before it acts, so a second run changes nothing. Plain
// JavaScript, because it runs before anything is installed.
import { join } from 'node:path'
import { provideDependencies } from './setup/dependencies.js'
import { provideNodegit } from './setup/nodegit.js'
import { runSetup, say } from './setup/steps.js'
import { FOR_TESTS, installMissing, whatToInstall } from './setup/system-packages.js'
import { buildTap } from './setup/tap.js'

const root = join(import.meta.dirname, '..')

runSetup(() => {
  provideDependencies(root)
  provideNodegit(root, { mayCompile: !process.argv.includes('--no-compile') })
  if (process.argv.includes('--tests')) {
    buildTap(root)
    const missing = installMissing(FOR_TESTS)
    if (missing.length > 0) say(`some tests cannot pass yet: ${whatToInstall(missing)}`)
  }
})
