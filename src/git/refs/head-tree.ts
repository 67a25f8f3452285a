import { readCommit } from '../objects/commits.js'
import { objectFormatOf, type Repository } from '../repository/repository.js'
import { readHead } from './read.js'

export async function treeOfHead(repository: Repository): Promise<string> {
  const { commit } = readHead(repository)
  return commit ? (await readCommit(repository, commit)).tree : objectFormatOf(repository).emptyTree
}
