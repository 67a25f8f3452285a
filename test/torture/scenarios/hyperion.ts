// Hyperion's commands, each in a tree with every kind of thing that a user can lose.
import assert from 'node:assert/strict'
import { assertMovedWhole, unpackOldStore } from '../../support/old-store.js'
import type { Place } from '../../support/sandbox.js'
import { assertGitIsSound, assertNoLock, differences } from '../harness/health.js'
import { addSideBranch, MINE } from '../harness/interludes.js'
import { type Aftermath, type Scenario, sdk, type View, viewOf } from '../harness/stage.js'

const WORK = `echo unsaved >> a; echo note > note; echo KEY=1 > .env; chmod 600 .env
  echo staged > b; git add b; echo 'after staging' > b`
const ATTEMPT = `echo attempt > a; rm note .env; rm -r dir; echo 'now a file' > dir
  mkdir new; ln -s ../a new/link; git add a b; echo 'attempt, unstaged' >> a`
/** Large enough to be stored in pieces. */
const LARGE = 'yes large | head -c 1100000 > large'

export const HYPERION: Record<string, Scenario> = {
  'first-checkpoint': scenario((repo) => {
    repo.sh(LARGE)
    return { argv: ['checkpoint'], kept: {} }
  }),
  checkpoint: scenario((repo) => ({ argv: ['checkpoint'], kept: attempted(repo) })),
  rollback: scenario((repo) => ({ argv: ['rollback'], kept: attempted(repo) })),
  redo: scenario((repo) => {
    const kept = attempted(repo)
    const undone = viewOf(repo)
    const { savedAs } = repo.hyperion('rollback')
    repo.sh('echo "after the rollback" >> a')
    return { argv: ['redo'], kept: { ...kept, [savedAs]: undone } }
  }),
  promote: scenario((repo) => {
    repo.sh(LARGE)
    const [promoted] = Object.keys(attempted(repo))
    repo.sh('rm large')
    return { argv: ['promote', promoted], kept: checkpointed(repo) }
  }),
  gc: scenario((repo) => {
    const [old] = Object.keys(attempted(repo))
    repo.hyperion('promote', old)
    repo.sh(`git update-ref refs/hyperion/main/stray side; git pack-refs --all
      mkdir .hyperion/checkpoints/ckpt_stray; echo stray > .git/hyperion/bases/stray`)
    return { argv: ['gc'], kept: checkpointed(repo) }
  }),
  'hyperion-migration': {
    prepare(repo) {
      unpackOldStore(repo).git('branch', 'side')
      return { argv: ['hyperion', 'list'], verify: verifyMigration }
    },
  },
  'undo-turn': scenario((repo) => {
    const kept = checkpointed(repo)
    const call = { tool_name: 'Bash', tool_use_id: 't', tool_input: { command: 'edit' } }
    const send = (hook_event_name: string, fields = {}) => {
      const payload = JSON.stringify({
        hook_event_name,
        session_id: 's',
        cwd: repo.root,
        ...fields,
      })
      repo.ok('git', ['hyperion', 'hook', '--agent', 'claude', '--steps'], payload)
    }
    send('UserPromptSubmit', { prompt: 'Rework it' })
    send('PreToolUse', call)
    repo.sh(ATTEMPT)
    send('PostToolUse', call)
    send('Stop')
    return { argv: ['rollback', '--last-turn'], kept }
  }),
}

/** The user's own work would stand in the way of the interrupted rollback, so that is given up. */
async function verifyMigration({ repo, interlude }: Aftermath) {
  if (interlude) {
    const { problems } = repo.hyperion('doctor', '--repair')
    assert.deepEqual(
      [problems, repo.hyperion('recover').attempts.map(({ reason }) => reason)],
      [[], [null, null]],
    )
  } else assertMovedWhole(repo)
  assertGitIsSound(repo, 'after the migration')
}

type Kept = Record<string, View>

function scenario(arrange: (repo: Place) => { argv: string[]; kept: Kept }): Scenario {
  return {
    prepare(repo) {
      repo.write({ a: 'a\n', b: 'b\n', 'dir/c': 'c\n', '.gitignore': '.env\n' }).commit('first')
      addSideBranch(repo)
      repo.sh(WORK)
      const { argv, kept } = arrange(repo)
      return { argv: ['hyperion', ...argv], verify: (aftermath) => verify(aftermath, argv, kept) }
    },
  }
}

function checkpointed(repo: Place): Kept {
  return { [repo.hyperion('checkpoint').checkpointId]: viewOf(repo) }
}

function attempted(repo: Place) {
  const kept = checkpointed(repo)
  repo.sh(ATTEMPT)
  return kept
}

async function verify(aftermath: Aftermath, [command]: string[], kept: Kept) {
  const { repo, before, after, reported, interlude } = aftermath
  const theirs = { edit: ['a'], commit: ['mine'], switch: ['side'] }[interlude] ?? []
  const matches = (view: View, wanted: View) =>
    differences(view.files, wanted.files, theirs).length === 0 &&
    (!!interlude || view.index === wanted.index)
  const workspace = new sdk.HyperionWorkspace({
    workspaceRoot: repo.root,
    env: repo.env,
    onWarning: () => {},
  })
  const restored = async (id: string) => {
    await workspace.rollback(id, { filesOnly: !!interlude })
    return viewOf(repo)
  }
  try {
    assertGitIsSound(repo, 'before the recovery')
    const gaveUp = await workspace.snapshot().then(
      () => false,
      async (error) => {
        if (error.code !== 'head_moved' || !interlude) throw error
        return workspace.doctor({ repair: true })
      },
    )
    const now = viewOf(repo)
    assert.ok(
      gaveUp || matches(now, after) || (!reported && matches(now, before)),
      `the tree is half way: ${differences(now.files, after.files)}`,
    )
    if (interlude === 'edit') assert.ok(repo.read('a').endsWith(MINE), 'the edit is lost')
    if (interlude === 'commit') assert.equal(repo.read('mine'), MINE)
    assertNoLock(repo)
    // Whatever gc takes, nothing may need.
    await workspace.gc()
    assert.deepEqual((await workspace.doctor()).problems, [])
    assertGitIsSound(repo, 'after the recovery')

    const promised = { ...kept }
    if (reported && command === 'checkpoint') promised[reported.checkpointId as string] = before
    if (!matches(now, before)) {
      const saved = (await workspace.list()).find(
        ({ checkpointId, origin }) => origin === 'redo' && !kept[checkpointId],
      )
      assert.ok(saved, 'what was replaced was not saved')
      promised[saved.checkpointId] = before
    }
    for (const [id, view] of Object.entries(promised)) {
      assert.ok(matches(await restored(id), view), 'a checkpoint does not come back')
    }
    if (reported && command === 'promote') {
      await assert.rejects(restored(reported.checkpointId as string), { code: 'promoted' })
    }
  } finally {
    await workspace.dispose()
  }
}
