import t from '../../support/tap.js'
import { board } from '../../../src/hop/views/board.js'
import { compare } from '../../../src/hop/views/compare.js'
import { diff } from '../../../src/hop/views/diff.js'
import { exportRecord } from '../../../src/hop/views/export.js'
import { graph } from '../../../src/hop/views/graph.js'
import { history } from '../../../src/hop/views/history.js'
import { report } from '../../../src/hop/views/report.js'
import { stateDetail } from '../../../src/hop/views/state-detail.js'
import { why } from '../../../src/hop/views/why.js'
import { landed, projectOf, propose, setUp } from '../../support/landing.js'
import { addStates } from '../../support/many-states.js'

t.test('no view reads through a table that grows with the record', async (t) => {
  const { repo } = setUp(t)
  await addStates(repo, 400, { differentTrees: 5 })
  const { id: state } = landed(repo, 'echo new >b')
  propose(repo, 'echo new >c').workspace.hop('check', '--', 'true')
  const project = await projectOf(repo)
  const { database } = project
  const all = database.all.bind(database)
  const queries = new Map()
  for (const name of ['get', 'all']) {
    const original = database[name].bind(database)
    database[name] = (sql, ...values) => (queries.set(sql, values), original(sql, ...values))
  }
  for (const options of [{}, { all: true }, { state }]) await history(project, options)
  for (const options of [{}, { state }]) graph(project, options)
  exportRecord(project, { state })
  await Promise.all([board(project), compare(project), report(project, { limit: 10 })])
  await Promise.all([stateDetail(project), diff(project, { state }), why(project, { path: 'b:1' })])

  t.ok(queries.size > 20)
  const slow = [...queries].flatMap(([sql, values]) => {
    const plan = all(`EXPLAIN QUERY PLAN ${sql}`, ...values)
      .map(({ detail }) => detail)
      .join('\n')
    // Reading the newest rows in order stops at the limit.
    const stopsAtLimit =
      /FROM (states|attempts) ORDER BY \w+ DESC LIMIT/.test(sql) && !/TEMP/.test(plan)
    const readsAll =
      /SCAN (?!trees|marker|reviews|queue|running_check|lineages|owed|branched USING COVERING)|by_kind \(kind=\?\)|by_kind[^]*TEMP/.test(
        plan,
      )
    return readsAll && !stopsAtLimit ? `${sql}\n${plan}` : []
  })
  t.same(slow, [])
})
