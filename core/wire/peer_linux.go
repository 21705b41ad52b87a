package wire

import (
	"os"
	"syscall"
)

// Peer returns the process at the other end of a socket, which must run as this user.
func Peer(fd uintptr) (pid int, err error) {
	peer, err := syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	if int(peer.Uid) != os.Geteuid() {
		return 0, ErrStranger
	}
	return int(peer.Pid), nil
}
