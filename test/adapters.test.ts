// Runs the tests of the main flows, and the property tests, again where nodegit does not work.
// It is the longest file. tap goes by name, so this name lets it start first.
import { spawnSync } from 'node:child_process'
import { dirname } from 'node:path'
import t from './support/tap.js'
import { packageRoot, VARIANTS } from './support/sandbox.js'

const NEWER_GIT = process.env.HOP_TEST_FSMONITOR_GIT

/** Each file, with a pattern for its tests if it is not to run whole. */
const MAIN_FLOWS = {
  'cli/hop-everywhere': 'from a subdirectory',
  'hop/acceptance/reconciliation': '',
  'hop/landing/undo': '',
  'hop/pool/random-edits': '',
  'hop/queue/random': '',
  'hyperion/rollback': '',
  'hyperion/random': 'inotify',
  'hyperion/random-turns': '',
  readme: '',
}

// SHA-256 and reftable need the git backend, so one run covers all three, given a Git that has them.
const RUNS = NEWER_GIT
  ? {
      'SHA-256 and reftable': MAIN_FLOWS,
      'the git backend': { 'hyperion/rollback': '', readme: '' },
    }
  : { 'the git backend': MAIN_FLOWS, 'SHA-256 and reftable': { readme: '' } }

for (const [variant, files] of Object.entries(RUNS)) {
  const needsNewerGit = 'GIT_DEFAULT_REF_FORMAT' in VARIANTS[variant]
  const skip = needsNewerGit && !NEWER_GIT && 'needs a newer Git'
  for (const [file, only] of Object.entries(files)) {
    t.test(`${file}, with ${variant}`, { skip }, async (t) => {
      const env = {
        PATH: needsNewerGit ? `${dirname(NEWER_GIT)}:${process.env.PATH}` : process.env.PATH,
        HOP_TEST_VARIANT: variant,
        TAP_TIMEOUT: '600',
        ...(only ? { TAP_GREP: `/${only}/` } : {}),
      }
      const args = ['--import=./test/support/bundler.js', `test/${file}.test.ts`]
      const { status, stdout } = spawnSync(process.execPath, args, {
        cwd: packageRoot,
        env,
        encoding: 'utf8',
        maxBuffer: Infinity,
      })
      t.match(stdout, /^ {4}ok /m, 'some assertion has run')
      t.equal(
        status,
        0,
        status === 0 ? 'all pass' : stdout.match(/^ *not ok [^]*?^ *\.\.\.$/gm)?.join('\n'),
      )
    })
  }
}
