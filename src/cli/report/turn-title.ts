import type { Turn } from '../../hyperion/commands/turns.js'

const LONGEST_TITLE = 200

export function turnTitle({ prompt }: Turn): string {
  return prompt?.split('\n', 1)[0]!.slice(0, LONGEST_TITLE) || 'A turn with no prompt on record'
}
