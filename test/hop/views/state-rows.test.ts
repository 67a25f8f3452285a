import t from '../../support/tap.js'
import { HopProject } from '../../../src/hop/hop-project.js'
import { StateRowReader } from '../../../src/hop/views/state-rows.js'
import { Stories } from '../../../src/hop/views/stories.js'
import { projectOf, setUp } from '../../support/landing.js'

t.test('rows that are read again are those of a first reading', async (t) => {
  const { repo } = setUp(t)
  const hop = new HopProject({ cwd: repo.root, env: repo.env, watch: false })
  const begin = async (files: Record<string, string>) => {
    const { attempt, workspace } = await hop.begin({ prompt: 'a prompt' })
    repo.cd(workspace).write(files)
    return attempt.id
  }
  const [one, twin, other] = [
    await begin({ b: 'x' }),
    await begin({ b: 'x' }),
    await begin({ c: 'x' }),
  ]
  const project = await projectOf(repo)
  const read = (reader: StateRowReader) => {
    const stories = new Stories()
    return [reader.read(project, stories, 0), stories.texts, stories.pairs]
  }
  const reader = new StateRowReader()
  const changes = {
    'a checkpoint': () => hop.checkpoint({ state: one }),
    'a landing': () => hop.land({ state: other, summary: 'Other' }),
    'a merged landing': () => hop.land({ state: one, summary: 'One' }),
    "another task's check of the same files": () => hop.check({ state: twin, command: ['true'] }),
    'an answer': () => hop.complete({ state: one, summary: 'Done', answer: 'an answer' }),
    'an undo': () => hop.undo(),
    "the undo's undo": async () => hop.undo({ state: (await hop.state()).state.id }),
    'a cancellation': () => hop.cancel({ state: twin }),
  }
  for (const [name, change] of Object.entries(changes)) {
    const before = read(reader)
    await change()
    const fresh = read(new StateRowReader())
    t.notSame(fresh, before, `${name} shows`)
    t.strictSame(read(reader), fresh)
  }
})
