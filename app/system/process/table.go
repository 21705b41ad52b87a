package process

import (
	"slices"
	"time"

	psnet "github.com/shirou/gopsutil/v4/net"
	ps "github.com/shirou/gopsutil/v4/process"
)

// All lists the live processes.
func All() ([]Info, error) {
	pids, err := ps.Pids()
	var all []Info
	for _, pid := range pids {
		info, gone := Find(int(pid))
		if gone == nil {
			all = append(all, info)
		}
	}
	return all, err
}

// The system may withhold any of these three, as it does for another user's process. They are then empty.

// Args returns a process's command line.
func (id ID) Args() []string {
	args, _ := id.handle().CmdlineSlice()
	return args
}

// Environment returns the variables that a process began with: all of them, or none.
func (id ID) Environment() []string {
	variables, _ := id.handle().Environ()
	// One that is ending loses its variables, even in the middle of a read, and its arguments with them.
	if len(id.Args()) == 0 {
		return nil
	}
	return variables
}

// Dir returns a process's working folder.
func (id ID) Dir() string {
	dir, _ := id.handle().Cwd()
	return dir
}

func (id ID) handle() *ps.Process { return &ps.Process{Pid: int32(id.PID)} }

// StartPrecision is how much earlier than the truth Started may be.
const StartPrecision = 10 * time.Millisecond

// OnPort lists the pids that listen on a port and, unless onlyListening is set, those that are connected to it.
// A socket whose process this user may not see has the pid zero.
func OnPort(port int, onlyListening bool) ([]int, error) {
	sockets, err := psnet.ConnectionsWithoutUids("inet")
	var pids []int
	for _, socket := range sockets {
		if int(socket.Laddr.Port) == port || (!onlyListening && int(socket.Raddr.Port) == port) {
			pids = append(pids, int(socket.Pid))
		}
	}
	slices.Sort(pids)
	return slices.Compact(pids), err
}
