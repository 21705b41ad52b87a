package wire

import (
	"os"

	"golang.org/x/sys/unix"
)

// Peer returns the process at the other end of a socket, which must run as this user.
func Peer(fd uintptr) (pid int, err error) {
	peer, err := unix.GetsockoptXucred(int(fd), unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, err
	}
	if int(peer.Uid) != os.Geteuid() {
		return 0, ErrStranger
	}
	return unix.GetsockoptInt(int(fd), unix.SOL_LOCAL, unix.LOCAL_PEERPID)
}
