// Makes the same change by `git commit` and by `land`, in twin repositories, and compares the commits.
import t from '../../support/tap.js'
import { hook } from '../../support/remotes.js'
import { Sandbox } from '../../support/sandbox.js'
import { landIn, task } from '../../support/tasks.js'

const SUMMARY = 'Change it  \n\n\n\n# A heading\nThe body.'
const CHANGE = 'echo changed >> a; echo new > "n ew"; rm b'
const MERGE = 'git merge -q --no-ff --no-commit develop 2>&1; echo more > c'
const RECORD = `printf '%s\\n' "$(basename "$0") $# \${2-}" "$(git symbolic-ref HEAD)" "$GIT_AUTHOR_EMAIL" \\
  "$(git diff --cached --name-status)" "$(git config --local my.setting)" "$(git describe --abbrev=0)" >> "$SEEN"`

interface Row {
  hooks?: Record<string, string>
  config?: Record<string, string>
  env?: Record<string, string>
  change?: string
  noVerify?: boolean
  refuses?: boolean
}

const ROWS: Record<string, Row> = {
  'no hooks': {},
  'what each hook sees': {
    config: { 'my.setting': 'a "quoted" \\ value' },
    hooks: {
      'pre-commit': RECORD,
      'prepare-commit-msg': RECORD,
      'commit-msg': RECORD,
      'post-commit': RECORD,
    },
  },
  'a hook formats, generates, deletes and sets a mode': {
    hooks: {
      'pre-commit': `tr a-z A-Z < a > t; mv t a; cksum a > SUMS; chmod +x c; ln -s a link
        git add a SUMS c link; git rm -qf 'n ew'`,
    },
  },
  'a hook unstages a file, and leaves changes unstaged': {
    hooks: { 'pre-commit': 'git reset -q -- b; echo tidy > a; touch litter; git add -N litter' },
  },
  'what is staged after pre-commit': { hooks: { 'commit-msg': 'echo late > a; git add a' } },
  'hooks edit the message': {
    hooks: {
      'prepare-commit-msg': 'sed -i "1s/^/[$(git branch --show-current)] /" "$1"',
      'commit-msg': `printf 'Lines: %s  \\n\\n\\n# kept\\n' "$(wc -l < "$1")" >> "$1"`,
    },
  },
  '--no-verify': {
    noVerify: true,
    hooks: {
      'pre-commit': 'exit 1',
      'commit-msg': 'exit 1',
      'prepare-commit-msg': 'echo X: y >> "$1"',
    },
  },
  'commit.cleanup=strip': { config: { 'commit.cleanup': 'strip' } },
  'commit.cleanup=verbatim': {
    config: { 'commit.cleanup': 'verbatim' },
    hooks: { 'commit-msg': 'echo >> "$1"' },
  },
  'an author of its own, and conversion': {
    config: { 'author.name': 'An Author', 'core.autocrlf': 'input', 'core.hooksPath': '.git/more' },
    env: { GIT_AUTHOR_EMAIL: 'author@example.com', GIT_COMMITTER_NAME: 'A Committer' },
    change: 'printf "x\\r\\n" > a',
    hooks: { 'pre-commit': 'printf "y\\r\\n" > dos; git add dos' },
  },
  'a merge': {
    change: MERGE,
    hooks: { 'pre-commit': 'git rev-parse MERGE_HEAD > merged; git add merged' },
  },
  'no commits on main': {
    refuses: true,
    hooks: { 'pre-commit': '[ "$(git branch --show-current)" != main ]' },
  },
  'prepare-commit-msg fails': {
    refuses: true,
    noVerify: true,
    hooks: { 'prepare-commit-msg': 'exit 1' },
  },
  'a hook empties the message': { refuses: true, hooks: { 'commit-msg': ': > "$1"' } },
}

const sandbox = new Sandbox(t)
const top = sandbox.at(sandbox.dir)
sandbox
  .repo({ a: 'a\n', b: 'b\n', c: 'c\n' }, 'start')
  .sh(
    'git tag -am v1 v1; git switch -qc develop; touch d; git add d; git commit -qm d; git switch -q main',
  )

for (const [index, [name, row]] of Object.entries(ROWS).entries()) {
  t.test(name, async (t) => {
    const { hooks = {}, config = {}, change = CHANGE, noVerify } = row
    const [byHop, byGit] = ['hop', 'git'].map((twin) => {
      top.ok('cp', ['-a', 'start', twin + index])
      const repo = top
        .cd(twin + index)
        .withEnv({ ...row.env, SEEN: top.path(`seen-${twin}${index}`) })
      for (const [key, value] of Object.entries(config)) repo.git('config', key, value)
      const folder = config['core.hooksPath'] ?? '.git/hooks'
      for (const [file, script] of Object.entries(hooks)) hook(repo, `${folder}/${file}`, script)
      return repo
    })
    const landed = await landIn(await task(byHop, change), { summary: SUMMARY, noVerify }).catch(
      (error) => (row.refuses && error.exitCode === 22 ? undefined : Promise.reject(error)),
    )
    byGit.sh(`${change}; git add -A`)
    const message = `${SUMMARY}\n\nHop-State: ${landed?.state.id}\n`
    const { status } = byGit.run('git', ['commit', '-m', message, ...(noVerify ? ['-n'] : [])])
    t.same([!landed, status !== 0], [!!row.refuses, !!row.refuses], 'refused by both, or neither')

    const [actual, expected] = [byHop, byGit].map((repo) => ({
      commit: repo.git('cat-file', 'commit', 'HEAD').replace(/> \d+ [+-]\d{4}$/gm, '>'),
      seen: repo.sh('cat "$SEEN" 2>/dev/null || :'),
    }))
    t.same(actual, expected, 'tree, parents, author, committer and message')
  })
}
