//go:build linux && (amd64 || arm64)

package wrapper

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"gatekeeper/core/hold"
	"gatekeeper/core/wire"
	"gatekeeper/hook/hold/holdtest"
	"gatekeeper/hook/hold/landlock"
)

// The test program is also the wrapper, which then takes its limits from these variables.
const (
	levelVariable  = "TEST_LANDLOCK"
	denyVariable   = "TEST_DENY_CALL"
	momentVariable = "TEST_MOMENT"
)

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || !IsMode(os.Args[1]) {
		os.Exit(holdtest.Main(m))
	}
	var limits Limits
	if level, err := strconv.Atoi(os.Getenv(levelVariable)); err == nil {
		limits.Landlock = &level
	}
	if number, err := strconv.Atoi(os.Getenv(denyVariable)); err == nil {
		denyCall(uint32(number))
	}
	limits.Moment, _ = time.ParseDuration(os.Getenv(momentVariable)) // with none, it is the usual one
	os.Exit(Run(os.Args, limits))
}

// denyCall makes one system call fail with EPERM, as a container's or an agent's filter does.
func denyCall(number uint32) {
	rules := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: number, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	onSpareThread(func() {
		_ = landlock.GiveUpPrivileges() // without it the next call fails
		program := unix.SockFprog{Len: uint16(len(rules)), Filter: &rules[0]}
		_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
		if errno != 0 {
			panic(errno)
		}
	})
}

// rig is a scratch home with a project, and a stand-in for the app.
type rig struct {
	*testing.T
	home, project, socket string
	shell                 []string
	env                   []string
	plan                  hold.Plan
	gate                  net.Listener
	// reply, if it returns one, replaces the usual reply.
	reply func(hold.Message) hold.Message

	mutex sync.Mutex
	heard []hold.Message
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	home := holdtest.Dir(t)
	r := &rig{T: t, home: home, project: home + "/project", socket: home + "/gate.sock", shell: []string{"bash"}}
	r.env = []string{"HOME=" + home, "PATH=/usr/bin:/bin", "LC_ALL=C", "TMPPREFIX=" + r.project + "/zsh"}
	r.plan = hold.Plan{
		Call: "call", Session: home, Network: hold.Web, KeepIn: home + "/kept",
		Write: []string{r.project}, Hide: []string{home + "/.ssh", home + "/.absent"}, Show: []string{home + "/.ssh/known_hosts"},
	}
	for _, name := range []string{".git/config", ".git/hooks", ".git/commondir", ".claude", ".gate"} {
		r.plan.Guard = append(r.plan.Guard, r.project+"/"+name)
	}
	for _, name := range []string{
		".bashrc", "Documents/thesis", ".ssh/id_ed25519", ".ssh/known_hosts", "project/.git/config",
		"project/.git/hooks/pre-push", "project/.claude/settings.json",
	} {
		r.write(name, "# "+name+"\n")
	}
	r.gate = r.listen("unix", r.socket, r.serve)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) write(name, content string) {
	path := filepath.Join(r.home, name)
	r.must(os.MkdirAll(filepath.Dir(path), 0o755))
	r.must(os.WriteFile(path, []byte(content), 0o644))
}

func (r *rig) read(name string) string {
	content, err := os.ReadFile(filepath.Join(r.home, name))
	if err != nil {
		return "absent"
	}
	return string(content)
}

func (r *rig) expectUntouched(names ...string) {
	r.Helper()
	for _, name := range names {
		if got := r.read(name); got != "# "+name+"\n" {
			r.Errorf("%s is now %q", name, got)
		}
	}
}

func (r *rig) listen(network, address string, serve func(net.Conn)) net.Listener {
	listener, err := new(net.ListenConfig).Listen(r.Context(), network, address)
	r.must(err)
	r.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				serve(conn)
				_ = conn.Close()
			}()
		}
	}()
	return listener
}

// outsider is a server that no held call started. It greets and counts its callers.
func (r *rig) outsider(network, address string) (place string, callers *atomic.Int32) {
	callers = new(atomic.Int32)
	return r.listen(network, address, func(conn net.Conn) {
		callers.Add(1)
		_, _ = conn.Write([]byte("hello"))
	}).Addr().String(), callers
}

func (r *rig) serve(conn net.Conn) {
	frame, _ := wire.Read(conn)
	request, err := hold.Decode(frame.Body)
	if err != nil {
		return
	}
	r.mutex.Lock()
	r.heard = append(r.heard, request)
	plan, custom := r.plan, r.reply
	r.mutex.Unlock()
	var reply hold.Message = &hold.Noted{}
	switch request.(type) {
	case *hold.Claim:
		reply = &plan
	case *hold.Question:
		reply = &hold.Answer{}
	case *hold.Changed:
		reply = &hold.Covered{}
	}
	if custom != nil {
		if other := custom(request); other != nil {
			reply = other
		}
	}
	_ = wire.Write(conn, wire.Hold, hold.Encode(reply))
}

func heard[M hold.Message](r *rig) (all []M) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, message := range r.heard {
		if wanted, ok := message.(M); ok {
			all = append(all, wanted)
		}
	}
	return all
}

func (r *rig) line() string {
	self, err := os.Executable()
	r.must(err)
	return hold.Entry{Hook: self, Socket: r.socket, Token: "it's a token"}.Line()
}

func (r *rig) command(text string) *exec.Cmd {
	command := exec.CommandContext(r.Context(), r.shell[0], slices.Concat(r.shell[1:], []string{"-c", text})...)
	command.Dir, command.Env, command.SysProcAttr = r.project, r.env, &syscall.SysProcAttr{Setpgid: true}
	return command
}

func (r *rig) held(script string) *exec.Cmd { return r.command(r.line() + "\n" + script) }

func (r *rig) finish(command *exec.Cmd) (output string, status int) {
	printed, err := command.CombinedOutput()
	if command.ProcessState == nil {
		r.Fatal(err)
	}
	return string(printed), command.ProcessState.ExitCode()
}

// expect runs a script held, and checks its status and parts of its output.
func (r *rig) expect(script string, status int, parts ...string) string {
	r.Helper()
	output, got := r.finish(r.held(script))
	if got != status || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(output, part) }) {
		r.Errorf("%s\nended with %d and printed\n%s\nwanted %d and %q", script, got, output, status, parts)
	}
	return output
}

func (r *rig) await(what string, happened func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("never happened: " + what)
		}
	}
}

func (r *rig) awaitFile(name string) {
	r.Helper()
	r.await(name, func() bool { return strings.HasSuffix(r.read(name), "\n") })
}

// bystander is a process of the same account that no held call started.
func (r *rig) bystander() (pid int, isAlive func() bool) {
	sleeper := r.command("exec sleep 600")
	r.must(sleeper.Start())
	r.Cleanup(func() { _ = sleeper.Wait() })
	return sleeper.Process.Pid, func() bool { return isRunning(sleeper.Process.Pid) }
}

func isRunning(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func python(code string) string {
	return "python3 -S - <<'END'\nimport ctypes, os, signal, socket\n" + code + "\nEND\n"
}

// fetch prints the greeting of the server at a place.
func fetch(place string) string {
	if host, port, err := net.SplitHostPort(place); err == nil {
		return python(fmt.Sprintf("print(socket.create_connection((%q, %s)).recv(9))", host, port))
	}
	return python(fmt.Sprintf("s = socket.socket(socket.AF_UNIX); s.connect(%q.replace('@', '\\0')); print(s.recv(9))", place))
}
