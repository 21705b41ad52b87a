package hold

// Each request has a connection of its own to the gate's socket, and is one frame of kind wire.Hold whose body is Encode's.
// The app sends wire.Working each heartbeat while it waits, and then one wire.Hold frame with the reply:
//
//	Claim    → Plan
//	Receipt  → Noted
//	Question → Answer
//	Changed  → Covered
//	Report   → Noted
//
// A Plan may be followed by one byte that carries a Landlock ruleset, in which its rules for reading are made already.
// A wire.Deny frame in place of a Plan stops the call, and its text is printed.

// Claim asks for a call's plan, by Token, or else by Session and Script.
type Claim struct {
	Token, Session string
	// Script is the whole text that the agent gave its shell, with ":" in place of the line.
	Script string
}

// Receipt says what holds a call. It is sent as the shell starts, and noted before the call returns; also for a plan that is Unheld.
type Receipt struct {
	Call string
	// Landlock is the ABI level in force, or 0.
	Landlock int
	// Supervisor is set when sockets, the network and signals are ruled on.
	Supervisor bool
	// Seatbelt is set when macOS holds the call.
	Seatbelt bool
	Gaps     []Gap
}

// Gap is one way in which the hold is less than the plan.
type Gap struct {
	Kind GapKind
	// Detail is a path, or the system's own error.
	Detail string
}

// GapKind says what is missing.
type GapKind string

// The kinds of gap.
const (
	// NoLandlock leaves files unheld: the kernel has none, or only level 1, which would break renaming.
	NoLandlock GapKind = "no-landlock"
	// NoTruncate is level 2, under which any file can be emptied.
	NoTruncate GapKind = "no-truncate"
	// NoSupervisor leaves sockets, the network and signals unheld.
	NoSupervisor GapKind = "no-supervisor"
	// NoSeatbelt leaves a call on macOS unheld.
	NoSeatbelt GapKind = "no-seatbelt"
	// Exposed names a hidden path that lies in a writable folder.
	Exposed GapKind = "exposed"
	// Widened names a folder that is writable for the sake of one of Plan.Entries.
	Widened GapKind = "widened"
)

// Question asks whether a connection may go. The program waits meanwhile, and hanging up withdraws the question.
// An answer holds for that place until the call's last process ends.
type Question struct {
	Call string
	// Place is "192.0.2.1:5432", "[2001:db8::1]:22", a socket's real path, or "@name".
	Place string
	// Program is the name that the connecting process gives itself.
	Program string
	// Names are the host names that the call was seen to look up, latest first. Held code chose them, so one counts
	// only if the app finds that it resolves to Place.
	Names []string
}

// Answer is the reply to a Question. No answer refuses.
type Answer struct{ Allow bool }

// Changed names what differs under Plan.Guard, before anything is put back.
type Changed struct {
	Call  string
	Paths []string
	// Late is set when the call has returned and left processes running. The developer may well have made the change.
	Late bool
}

// Covered lists the changed paths that stay, as when another call's verdict covered them meanwhile.
// With no reply all are put back, unless the change is late: then the app is asked again.
type Covered struct{ Paths []string }

// Report closes a call, before it returns. It is sent only if something was refused or put back, and again
// if that happens to processes that the call left running. The kernel does not tell of refused files.
type Report struct {
	Call    string
	Refused []Refusal
	PutBack []Restored
}

// Refusal is one thing that the supervisor refused.
type Refusal struct {
	Kind RefusalKind
	// Target is a place as in Question, or a process as "name (pid)".
	Target string
}

// RefusalKind says what was tried.
type RefusalKind string

// The kinds of refusal.
const (
	Connection RefusalKind = "connection"
	Datagram   RefusalKind = "datagram"
	Signal     RefusalKind = "signal"
)

// Restored is one guarded path that the call changed.
type Restored struct {
	Path string
	// Kept is where the changed copy is. It is empty if the call had removed the path.
	Kept string
	// Failure says why the path could not be put back.
	Failure string
}

// Noted is the reply to a Receipt or a Report.
type Noted struct{}
