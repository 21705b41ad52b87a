//go:build unix && !(linux && (amd64 || arm64))

package wrapper

import (
	"errors"
	"os"
	"runtime"
	"slices"

	"gatekeeper/core/hold"
	"gatekeeper/hook/hold/putback"
	"gatekeeper/hook/hold/seatbelt"
)

// layers are what holds a running call on macOS, where the profile needs no help. On any other system the probe fails.
type layers struct{}

func layersOf(*hold.Handover) layers { return layers{} }

func setUpSupervisor()                               {}
func endHeldProcesses()                              {}
func (layers) takeRefusals() []hold.Refusal          { return nil }
func (layers) withdrawQuestions()                    {}
func (layers) withCallsRights(_ string, work func()) { work() }

// start runs the call from the front, and returns how it ended.
func start(h *hold.Handover, _ Limits) (ending, error) {
	self, err := os.Executable()
	if err != nil {
		return ending{}, err
	}
	return startSupervisor(self, h, putback.Take(h.Plan.Guard, anyPath))
}

// adopt starts the shell, under the plan's profile if that can be had.
func (layers) adopt(h *hold.Handover) (owed *hold.Receipt, err error) {
	prefix, receipt := tryProfile(h)
	command := slices.Concat(prefix, h.Command)
	h.Shell, err = spawn(command[0], command, environmentFor(&h.Plan))
	return receipt, err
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
