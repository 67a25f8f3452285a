// Lays a graph out in rows and lanes, newest first, for the terminal and the report alike.

export interface LaneNode {
  id: string
  /** Older nodes. The first is the one whose line this node continues. */
  parents: readonly string[]
  /** Its line is never merged into another, so it stays straight. */
  isTrunk: boolean
}

/** One row of the graph: a node, and the lines around it. */
export interface Lanes {
  lane: number
  /** The lanes that come from above and end in the node. */
  above: number[]
  /** The lanes that the node's lines go down in. */
  below: number[]
  /** The lanes that pass through the row. */
  through: number[]
}

/** Lane 0 is kept for the line through `trunk`, which is the newest node on it. */
export function layOut(nodes: readonly LaneNode[], trunk: string | undefined): Lanes[] {
  // For each lane, the node that its line is on the way to.
  const awaited: (string | undefined)[] = []
  const lanesWhere = (test: (id: string | undefined) => boolean): number[] =>
    [...awaited.keys()].filter((lane) => test(awaited[lane]))
  const freeLane = (avoiding: number[] = []): number => {
    let lane = trunk ? 1 : 0
    while (awaited[lane] || avoiding.includes(lane)) lane++
    return lane
  }

  return nodes.map(({ id, parents, isTrunk }) => {
    const above = lanesWhere((target) => target === id)
    const lane = id === trunk ? 0 : (above[0] ?? freeLane())
    for (const ended of above) awaited[ended] = undefined
    const through = lanesWhere((target) => target !== undefined)
    const below = parents.map((parent, index) => {
      const joined = index === 0 && isTrunk ? -1 : parent === trunk ? 0 : awaited.indexOf(parent)
      const next = joined >= 0 ? joined : index === 0 ? lane : freeLane([lane, ...above])
      awaited[next] = parent
      return next
    })
    return { lane, above, below, through }
  })
}
