//go:build unix

package server

import (
	"errors"
	"net"
	"os"
	"syscall"

	"gatekeeper/core/wire"
)

type (
	// Listener is the app's end of the socket.
	Listener   = net.UnixListener
	connection = net.UnixConn
)

func listen(socket string) (listener *Listener, err error) {
	err = wire.WithAddress(socket, func(address string) error {
		listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: address, Net: "unix"})
		return err
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false) // the address may have been a temporary name
	if err := os.Chmod(socket, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func accept(listener *Listener) (*connection, error) { return listener.AcceptUnix() }

// sendFile sends a descriptor with one byte. A client that gets none does without.
func sendFile(conn *connection, file *os.File) {
	if open, err := file.SyscallConn(); err == nil {
		_ = open.Control(func(fd uintptr) { _, _, _ = conn.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(fd)), nil) })
	}
}
