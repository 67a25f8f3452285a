import fc from 'fast-check'
import t from '../../support/tap.js'
import { layOut } from '../../../src/hop/views/lanes.js'

t.test('following any line down from a node leads, unbroken, to its parent', async (t) => {
  const shapes = fc.array(fc.tuple(fc.boolean(), fc.array(fc.nat(), { maxLength: 3 })), {
    maxLength: 40,
    size: 'max',
  })
  const property = fc.property(shapes, (shape) => {
    const nodes = shape.map(([isTrunk, picks], at) => {
      const older = shape.length - at - 1
      const nextTrunk = shape.findIndex(([isTrunk], other) => other > at && isTrunk)
      const others =
        older && !(isTrunk && nextTrunk < 0) ? picks.map((pick) => at + 1 + (pick % older)) : []
      const parents = [...new Set([...(isTrunk && nextTrunk >= 0 ? [nextTrunk] : []), ...others])]
      return { id: String(at), isTrunk, parents: parents.map(String) }
    })
    const rows = layOut(nodes, nodes.find(({ isTrunk }) => isTrunk)?.id)
    return rows.every(({ lane, below, through }, at) => {
      const arrivals = below.map((line) => {
        const end = rows.findIndex((row, other) => other > at && !row.through.includes(line))
        return rows[end]?.above.includes(line) && String(end)
      })
      const isStraight = !nodes[at].isTrunk || lane === 0
      return isStraight && !through.includes(lane) && arrivals.join() === nodes[at].parents.join()
    })
  })
  t.equal(fc.check(property, { seed: 1, numRuns: 1000 }).counterexample, null)
})
