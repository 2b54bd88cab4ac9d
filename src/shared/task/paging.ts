/** A run pages after this many steps, unless `notify.after_steps` says otherwise. */
export const DEFAULT_AFTER_STEPS = 100
