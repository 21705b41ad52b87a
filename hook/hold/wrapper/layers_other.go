//go:build unix && !(linux && (amd64 || arm64))

package wrapper

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"strconv"
	"syscall"

	"gatekeeper/core/hold"
	"gatekeeper/hook/hold/putback"
	"gatekeeper/hook/hold/seatbelt"
)

// layers are what holds a running call on macOS, where the profile needs no help. On any other system the probe fails.
type layers struct{}

func layersOf(*hold.Handover) layers { return layers{} }

func hideSelf()                                      {}
func (layers) takeRefusals() []hold.Refusal          { return nil }
func (layers) withdrawQuestions()                    {}
func (layers) withCallsRights(_ string, work func()) { work() }

// start runs the call from the front, and returns how it ended. The channel keeps its number, so that no descriptor of the shell's is lost.
func start(h *hold.Handover, _ Limits) (ending, error) {
	command, err := supervisorCommand(&h.Plan)
	if err != nil {
		return ending{}, err
	}
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return ending{}, err
	}
	syscall.CloseOnExec(ends[0])
	_, err = spawn(append(command, strconv.Itoa(ends[1])), os.Environ())
	if err := errors.Join(err, syscall.Close(ends[1])); err != nil {
		return ending{}, err
	}
	return handOver(os.NewFile(uintptr(ends[0]), "supervisor"), h, putback.Take(h.Plan.Guard, anyPath)), nil
}

// adopt starts the shell, under the plan's profile if that can be had.
func (layers) adopt(h *hold.Handover) (err error) {
	prefix, receipt := tryProfile(h)
	if h.Shell, err = spawn(slices.Concat(prefix, h.Command), environmentFor(&h.Plan)); err == nil {
		app(h.Gate).tell(receipt)
	}
	return err
}

// spawn starts a program with this one's streams.
func spawn(command, environment []string) (pid int, err error) {
	pid, err = syscall.ForkExec(command[0], command, &syscall.ProcAttr{Env: environment, Files: []uintptr{0, 1, 2}})
	return pid, os.NewSyscallError(command[0], err)
}

// tryProfile returns what starts a command under the plan's profile. Seatbelt does not nest, so there is none inside another sandbox.
func tryProfile(h *hold.Handover) (prefix []string, receipt *hold.Receipt) {
	prefix = append([]string{seatbelt.Program}, seatbelt.Arguments(&h.Plan, h.Gate, hold.RealPath)...)
	err := errors.New("calls cannot be held on " + runtime.GOOS + "/" + runtime.GOARCH)
	if runtime.GOOS == "darwin" {
		err = succeeds(slices.Concat(prefix, []string{"/usr/bin/true"}))
	}
	if err != nil {
		return nil, &hold.Receipt{Call: h.Plan.Call, Gaps: []hold.Gap{{Kind: hold.NoSeatbelt, Detail: err.Error()}}}
	}
	return prefix, &hold.Receipt{Call: h.Plan.Call, Seatbelt: true}
}

func succeeds(command []string) error {
	process, err := os.StartProcess(command[0], command, &os.ProcAttr{})
	if err != nil {
		return err
	}
	state, err := process.Wait()
	if err == nil && !state.Success() {
		return errors.New(command[0] + ": " + state.String())
	}
	return err
}

func probe(Limits) *hold.Receipt {
	_, receipt := tryProfile(&hold.Handover{})
	return receipt
}
