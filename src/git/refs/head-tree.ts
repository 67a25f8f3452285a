import { readCommit } from '../objects/commits.js'
import { EMPTY_TREE } from '../objects/entry.js'
import type { Repository } from '../repository/repository.js'
import { readHead } from './read.js'

export async function treeOfHead(repository: Repository): Promise<string> {
  const { commit } = readHead(repository)
  return commit ? (await readCommit(repository, commit)).tree : EMPTY_TREE
}
