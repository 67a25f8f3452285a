import { HOP } from './hop.js'
import { HYPERION } from './hyperion.js'

export const SCENARIOS = { ...HOP, ...HYPERION }
