// Package hold is what the app and a held call say to each other: the plan that the kernel holds the call to, and the
// messages about it. The hook links it, so it uses nothing heavier than strings.
package hold

// Plan is all that one call may do. Paths are absolute, and may be links or absent. The zero plan is the narrowest.
type Plan struct {
	// Call names the call in later messages. Held code never sees it, so it should be random.
	Call string
	// Session is shared by the calls that may signal each other's processes and reach each other's servers.
	Session string
	// Unheld runs the call with no hold. Only Call counts then.
	Unheld bool

	// Write lists the files, and the folders with all below them, that may be changed. Absent ones are left out.
	// Terminals and devices such as /dev/null need no mention.
	Write []string
	// Folders are as Write, but are made first if they are absent: caches, and the target of a clone or a worktree.
	Folders []string
	// Entries are names that are themselves made, removed or replaced. The kernel gives that right only for a whole folder,
	// so the nearest folder above each becomes writable, and the receipt says so. What is hidden there stays unreadable.
	Entries []string
	// Hide lists the files and folders that may not be read. One that lies inside Write or Folders cannot be hidden,
	// and the receipt says so.
	Hide []string
	// Show lists exceptions inside Hide, such as ~/.ssh/known_hosts.
	Show []string
	// Exposed is the part of Hide that cannot be hidden. It counts only if the rules for reading came with the plan.
	Exposed []string

	// Sockets lists the Unix sockets that may be reached: a socket, a folder of them, or "@name" for an abstract one.
	// Those of name resolution and the system log, and those on which the session's held processes listen, always may.
	// The gate's own is refused unless it is listed. Any other is a Question.
	Sockets []string
	// Network says which addresses need no Question.
	Network Network
	// Ports are the TCP ports on other machines that Web leaves open.
	Ports []int
	// Places are further addresses that are open, spelled as in Question.Place.
	Places []string

	// Drop names the variables that the call does not get.
	Drop []string
	// Set holds further variables, as "NAME=value".
	Set []string

	// Guard lists the files and folders, present or not, that are put back if the call changes them.
	Guard []string
	// KeepIn is the folder in which the changed copies are kept. It is made when needed.
	KeepIn string
}

// Network is how much of the network a call has without asking. Name resolution always works.
type Network int

const (
	// OwnServers is only what the session's held processes listen on.
	OwnServers Network = iota
	// Web adds this machine's own addresses, and Plan.Ports on other machines.
	Web
	// Open is every address, by TCP, UDP and ping.
	Open
)
