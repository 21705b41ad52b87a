//go:build linux && (amd64 || arm64)

package wrapper

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"gatekeeper/core/hold"
	"gatekeeper/hook/hold/anchor"
	"gatekeeper/hook/hold/landlock"
	"gatekeeper/hook/hold/putback"
	"gatekeeper/hook/hold/supervisor"
)

// moment is how long a call may go without a supervisor. A signal in that time ends the shell, which has set no trap yet.
const moment = 10 * time.Millisecond

// start runs the call from the front, and returns how it ended.
func start(h *hold.Handover, limits Limits) (ending, error) {
	hideSelf()
	receipt := &hold.Receipt{Call: h.Plan.Call}
	job, err := newJob(h, limits, receipt)
	if err != nil {
		return ending{}, err
	}
	hasReading := job.Rules.Descriptor == h.Ruleset
	parent, err := anchor.Fork(job)
	if err != nil {
		return ending{}, err
	}
	guarded, err := survey(&h.Plan, job.Rules, hasReading, receipt)
	if err != nil {
		return ending{}, err
	}
	outcome, err := parent.Release()
	if err != nil {
		return ending{}, err
	}
	noteFilter(receipt, outcome.Listener, outcome.NoFilter)
	var telling sync.WaitGroup
	telling.Go(func() { app(h.Gate).tell(receipt) })
	defer telling.Wait()

	outcome = parent.Await()
	h.Landlock, h.Ruleset, h.Listener = job.Rules.Level, job.Rules.Descriptor, outcome.Listener
	h.Shell, h.HasEnded, h.Status = outcome.Shell, outcome.HasEnded, int(outcome.Status)
	if !outcome.IsOver {
		return handOver(parent.Channel, h, guarded), nil
	}
	defer parent.Reap()
	if len(guarded.Changed()) == 0 {
		return endingOf(outcome.Status), nil
	}
	return leavePuttingBack(h, guarded), nil
}

// leavePuttingBack has a supervisor do that, since it may wait for the developer, and the agent may end the front meanwhile.
func leavePuttingBack(h *hold.Handover, guarded *putback.Snapshot) ending {
	const inherited = 0
	_, _, _ = syscall.RawSyscall(syscall.SYS_FCNTL, uintptr(h.Ruleset), syscall.F_SETFD, inherited) // there may be none
	h.Listener = -1
	end, err := startSupervisor(anchor.Self, h, guarded)
	if err != nil { // held code can use up the processes that the account may have
		return newCall(h, guarded).finish(syscall.WaitStatus(h.Status))
	}
	return end
}

// newJob takes the layers that the kernel has. One that it lacks is a gap in the receipt; one that it has must work.
func newJob(h *hold.Handover, limits Limits, receipt *hold.Receipt) (job anchor.Job, err error) {
	job = anchor.Job{
		Shell: h.Command, Environment: environmentFor(&h.Plan), Supervisor: supervisorCommand(&h.Plan), Moment: cmp.Or(limits.Moment, moment),
	}
	if job.Rules, err = rulesFrom(h.Ruleset, limits, receipt); err != nil {
		return job, err
	}
	var missing error
	if job.Filter, missing = supervisor.NewFilter(h.Plan.Network, job.Rules.Level >= landlock.LevelScopes); missing != nil {
		receipt.Gaps = append(receipt.Gaps, hold.Gap{Kind: hold.NoSupervisor, Detail: missing.Error()})
	}
	return job, nil
}

// rulesFrom takes the app's ruleset, which is for the kernel's own level, or makes an empty one.
func rulesFrom(fromApp int, limits Limits, receipt *hold.Receipt) (landlock.Ruleset, error) {
	level, err := landlock.Level()
	if limits.Landlock != nil {
		level, fromApp = min(level, *limits.Landlock), -1
	}
	if err == nil && level < landlock.LevelRename {
		err = errors.New("the kernel has level " + strconv.Itoa(level) + ", and level 2 is needed")
	}
	if err != nil {
		receipt.Gaps = []hold.Gap{{Kind: hold.NoLandlock, Detail: err.Error()}}
		return landlock.Ruleset{Descriptor: -1}, nil //nolint:nilerr // it is in the receipt
	}
	receipt.Landlock, receipt.Gaps = level, landlock.Gaps(level)
	if fromApp >= 0 {
		return landlock.Ruleset{Descriptor: fromApp, Level: level}, nil
	}
	return landlock.New(level)
}

// survey completes the rules, and remembers the guarded paths that they leave open.
func survey(plan *hold.Plan, rules landlock.Ruleset, hasReading bool, receipt *hold.Receipt) (*putback.Snapshot, error) {
	if rules.Level == 0 {
		return putback.Take(plan.Guard, anyPath), nil
	}
	layout, reading := landlock.Survey(plan), landlock.Reading{Exposed: plan.Exposed}
	err := rules.AllowChanging(layout)
	if err == nil && !hasReading {
		reading, err = rules.AllowReading(plan, layout)
	}
	receipt.Gaps = slices.Concat(receipt.Gaps, layout.Gaps)
	for _, path := range reading.Exposed {
		receipt.Gaps = append(receipt.Gaps, hold.Gap{Kind: hold.Exposed, Detail: path})
	}
	return putback.Take(plan.Guard, layout.MayChange), err
}

func noteFilter(receipt *hold.Receipt, listener int, failure syscall.Errno) {
	receipt.Supervisor = listener >= 0
	if failure != 0 {
		receipt.Gaps = append(receipt.Gaps, hold.Gap{Kind: hold.NoSupervisor, Detail: os.NewSyscallError("seccomp", failure).Error()})
	}
}

// probe tries each layer on a thread of its own.
func probe(limits Limits) *hold.Receipt {
	receipt := &hold.Receipt{}
	job, err := newJob(&hold.Handover{Ruleset: -1}, limits, receipt)
	onSpareThread(func() {
		if errno := job.Rules.RestrictThread(); errno != 0 {
			err = os.NewSyscallError("landlock_restrict_self", errno)
		} else if job.Filter != nil {
			listener, failure := job.Filter.Install()
			noteFilter(receipt, listener, failure)
		}
	})
	if err != nil {
		return &hold.Receipt{Gaps: []hold.Gap{{Kind: hold.NoLandlock, Detail: err.Error()}}}
	}
	return receipt
}
