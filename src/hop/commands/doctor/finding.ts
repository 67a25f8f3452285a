import type { Project } from '../../project.js'

export interface Finding {
  /** A `note` harms nothing: a leftover, or a loss in history that nothing builds on. */
  severity: 'problem' | 'note'
  code: string
  message: string
  next: string
}

export interface Repairable extends Finding {
  repair?(): Promise<unknown> | void
}

/** Looks at one part of the project, and changes nothing of it. */
export type Examination = (project: Project) => Promise<Repairable[]> | Repairable[]

export const RUN_REPAIR = "run 'git hop doctor --repair'"

/** `remedy` is the repair, or else what the user can do. */
export function problem(code: string, message: string, remedy: Remedy): Repairable {
  const cure = typeof remedy === 'string' ? { next: remedy } : { next: RUN_REPAIR, repair: remedy }
  return { severity: 'problem', code, message, ...cure }
}

export function note(code: string, message: string, remedy: Remedy): Repairable {
  return { ...problem(code, message, remedy), severity: 'note' }
}

type Remedy = string | NonNullable<Repairable['repair']>
