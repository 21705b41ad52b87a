//go:build unix

package wire

import (
	"os"
	"syscall"
)

// Dial connects to the app, and refuses a socket that another user is serving.
func Dial(socket string) (Conn, error) {
	syscall.ForkLock.RLock()
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	conn := connection{os.NewFile(uintptr(fd), socket), fd}
	err = WithAddress(socket, func(address string) error { return syscall.Connect(fd, &syscall.SockaddrUnix{Name: address}) })
	if err == nil {
		_, err = Peer(uintptr(fd))
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

type connection struct {
	*os.File
	fd int
}

// Close also ends a read that is under way, which closing a blocking descriptor would not.
func (c connection) Close() error {
	_ = syscall.Shutdown(c.fd, syscall.SHUT_RDWR) // it may never have connected
	return c.File.Close()
}

// ReceiveDescriptor reads one byte from a connection that Dial made, and returns the descriptor that came with it, or -1.
func ReceiveDescriptor(conn Conn) int {
	const sizeOfOne = 4
	control := make([]byte, syscall.CmsgSpace(sizeOfOne))
	_, size, _, _, err := syscall.Recvmsg(conn.(connection).fd, make([]byte, 1), control, 0)
	messages, _ := syscall.ParseSocketControlMessage(control[:size]) // then there is none
	if err != nil || len(messages) != 1 {
		return -1
	}
	descriptors, _ := syscall.ParseUnixRights(&messages[0])
	if len(descriptors) != 1 {
		return -1
	}
	syscall.CloseOnExec(descriptors[0])
	return descriptors[0]
}
