package hold

// Handover is what a call's front tells its supervisor. The app never sees it. Kept messages follow it, one for each of KeptCount.
type Handover struct {
	Plan Plan
	// Gate is the path of the gate's socket.
	Gate string
	// Command is the shell with its arguments.
	Command []string
	// Shell is its pid, or 0 if the supervisor is to start it.
	Shell int
	// HasEnded is set if the shell has been waited for, and Status is then what that gave.
	HasEnded bool
	Status   int
	// Landlock is the level in force, or 0. Ruleset and Listener are descriptors, which the supervisor inherits, or -1.
	Landlock, Ruleset, Listener int
	// Guarded lists the paths that are put back.
	Guarded   []string
	KeptCount int
}

// Kept is what one file or folder below Handover.Guarded was before the call.
type Kept struct {
	Path string
	Mode int
	// Content is a file's bytes, or a link's target. Stamp stands in for it where it could not be read, or is too large.
	Content, Stamp string
}
