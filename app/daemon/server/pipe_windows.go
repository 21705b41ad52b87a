package server

import (
	"crypto/rand"
	"errors"
	"net"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"

	"gatekeeper/core/wire"
)

// connection is one instance of the pipe. It is opened for overlapped use, so it takes deadlines.
type connection = os.File

// Listener is the app's end of a named pipe.
type Listener struct {
	name     *uint16
	security *windows.SecurityAttributes
	// closing is set by Close, and arrival by the system when a client connects.
	closing, arrival windows.Handle
	// request is written to by the system, so it must not lie on a stack, which may move.
	request *windows.Overlapped

	// mutex is held while a client is awaited.
	mutex sync.Mutex
	// waiting is the instance that the next client gets. There always is one, so that the name stays ours.
	waiting windows.Handle
	closed  bool
}

func listen(socket string) (*Listener, error) {
	name := wire.PipePrefix + rand.Text()
	security, securityErr := onlyThisUser()
	closing, closingErr := windows.CreateEvent(nil, 1, 0, nil)
	arrival, arrivalErr := windows.CreateEvent(nil, 1, 0, nil)
	if err := errors.Join(securityErr, closingErr, arrivalErr); err != nil {
		return nil, err
	}
	l := &Listener{
		name: windows.StringToUTF16Ptr(name), security: security,
		closing: closing, arrival: arrival, request: new(windows.Overlapped),
	}
	first, err := l.newInstance(windows.FILE_FLAG_FIRST_PIPE_INSTANCE)
	if err != nil {
		return nil, err
	}
	l.waiting = first
	if err := os.WriteFile(socket, []byte(name), 0o600); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// onlyThisUser replaces a pipe's default, which lets everyone read.
func onlyThisUser() (*windows.SecurityAttributes, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;;GA;;;" + user.User.Sid.String() + ")")
	security := &windows.SecurityAttributes{SecurityDescriptor: descriptor}
	security.Length = uint32(unsafe.Sizeof(*security))
	return security, err
}

func (l *Listener) newInstance(flags uint32) (windows.Handle, error) {
	const buffer = 64 << 10
	const mode = windows.PIPE_TYPE_BYTE | windows.PIPE_REJECT_REMOTE_CLIENTS
	flags |= windows.PIPE_ACCESS_DUPLEX | windows.FILE_FLAG_OVERLAPPED
	return windows.CreateNamedPipe(l.name, flags, mode, windows.PIPE_UNLIMITED_INSTANCES, buffer, buffer, 0, l.security)
}

func accept(l *Listener) (*connection, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.closed {
		return nil, net.ErrClosed
	}
	if err := l.awaitClient(); err != nil {
		return nil, err
	}
	next, err := l.newInstance(0)
	if err != nil {
		return nil, err
	}
	taken := l.waiting
	l.waiting = next
	return os.NewFile(uintptr(taken), wire.SocketName), nil
}

func (l *Listener) awaitClient() error {
	*l.request = windows.Overlapped{HEvent: l.arrival}
	err := windows.ConnectNamedPipe(l.waiting, l.request)
	switch {
	case errors.Is(err, windows.ERROR_PIPE_CONNECTED), errors.Is(err, windows.ERROR_NO_DATA):
		return nil // one came early, and may have gone again
	case !errors.Is(err, windows.ERROR_IO_PENDING):
		return err
	}
	first, err := windows.WaitForMultipleObjects([]windows.Handle{l.closing, l.arrival}, false, windows.INFINITE)
	var unused uint32
	if err == nil && first != windows.WAIT_OBJECT_0 {
		return windows.GetOverlappedResult(l.waiting, l.request, &unused, false)
	}
	// Either may fail because a client has just come, who is hung up on.
	_ = windows.CancelIoEx(l.waiting, l.request)
	_ = windows.GetOverlappedResult(l.waiting, l.request, &unused, true)
	return net.ErrClosed
}

// Close takes no more clients. Those that have connected are still answered.
func (l *Listener) Close() error {
	if err := windows.SetEvent(l.closing); err != nil {
		return err
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.closed = true
	return errors.Join(windows.CloseHandle(l.waiting), windows.CloseHandle(l.arrival), windows.CloseHandle(l.closing))
}

// sendFile has nothing to send: only a hold does, and Windows has none.
func sendFile(*connection, *os.File) {}
