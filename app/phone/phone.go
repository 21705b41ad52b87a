package phone

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"gatekeeper/app/change"
	"gatekeeper/app/forms"
	"gatekeeper/app/lang"
	"gatekeeper/core/consequence"
	"gatekeeper/core/grant"
	"gatekeeper/core/text"
)

// Link is a paired phone.
type Link struct {
	Bot
	UserID int64
	// Delay is how long a form waits for any other place before it goes to the phone.
	Delay time.Duration
}

// maxLength leaves room under Telegram's 4,096 for the outcome.
const maxLength = 3700

// atTheDeskOnly are consequences for this machine, which cannot be checked from a phone.
var atTheDeskOnly = []consequence.Kind{consequence.OutsideWrite, consequence.ProtectedFile, consequence.Privilege}

// CanShow reports whether a form may be answered from the phone, and fits in one message.
func CanShow(form forms.Form) bool {
	return !form.Private && len(form.Call) <= 4*maxLength && text.MasksOnlyData(form.Call) &&
		!slices.ContainsFunc(form.Open, func(c consequence.Consequence) bool { return slices.Contains(atTheDeskOnly, c.Kind) }) &&
		len(utf16.Encode([]rune(compose(form)))) <= maxLength
}

// compose writes the message. The agent's text comes last, and each of its lines is marked.
func compose(form forms.Form) string {
	lines := []string{text.Line(fmt.Sprintf("%s · %s · %s", form.Risk(), form.Agent, form.Project))}
	lines = append(lines, form.Findings()...)
	if form.Source != "" {
		lines = append(lines, forms.Headline(form.Source))
	}
	return strings.Join(lines, "\n") + "\n\n│ " + strings.ReplaceAll(text.Block(text.Mask(form.Call)), "\n", "\n│ ")
}

// relay is a link at work.
type relay struct {
	Link
	queue  *forms.Queue
	report func(error)

	mu sync.Mutex
	// offered holds the ids of the forms that are on the phone.
	offered map[string]bool
	changed change.Signal
}

// Start offers forms to the phone and takes its answers, until ctx ends or stop is called.
func (l Link) Start(ctx context.Context, queue *forms.Queue, report func(error)) (stop func()) {
	r := &relay{Link: l, queue: queue, report: report, offered: map[string]bool{}}
	ctx, cancel := context.WithCancel(ctx)
	leave := queue.Attend(CanShow)
	var running sync.WaitGroup
	running.Go(func() { r.listen(ctx) })
	running.Go(func() { r.follow(ctx, &running) })
	return func() {
		leave()
		cancel()
		running.Wait()
	}
}

func (r *relay) follow(ctx context.Context, running *sync.WaitGroup) {
	for known := []*forms.Ticket(nil); ctx.Err() == nil; {
		changed, tickets := r.queue.Changed.Next(), r.queue.Tickets()
		for _, ticket := range tickets {
			if !slices.Contains(known, ticket) && CanShow(ticket.Form) {
				running.Go(func() { r.offer(ctx, ticket) })
			}
		}
		known = tickets
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (r *relay) setOffered(id string, offered bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.offered[id] = true; !offered {
		delete(r.offered, id)
	}
	r.changed.Fire()
}

func (r *relay) offer(ctx context.Context, ticket *forms.Ticket) {
	isOver := func() bool {
		select {
		case <-ticket.Ended:
		case <-ctx.Done():
		case <-time.After(50 * time.Millisecond):
			return false
		}
		return true
	}
	for due := time.Now().Add(r.Delay); time.Now().Before(due) && r.queue.Attendants(ticket.Form) > 1; {
		if isOver() {
			return
		}
	}
	body := compose(ticket.Form)
	buttons := &keyboard{[][]button{{{lang.T("Approve once"), "a:" + ticket.ID}, {lang.T("Deny"), "d:" + ticket.ID}}}}
	r.setOffered(ticket.ID, true)
	defer r.setOffered(ticket.ID, false)
	sent, err := call[message](ctx, r.Bot, "sendMessage", parameters{ChatID: r.UserID, Text: body, Keyboard: buttons})
	for err != nil {
		r.report(err)
		if pause(ctx, err); isOver() {
			return
		}
		sent, err = call[message](ctx, r.Bot, "sendMessage", parameters{ChatID: r.UserID, Text: body, Keyboard: buttons})
	}
	outcome := "no longer waiting"
	select {
	case <-ticket.Ended:
		outcome = ticket.Outcome
	case <-ctx.Done():
	}
	// Editing without a keyboard removes the buttons. A failure changes nothing: they are dead already.
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	_, _ = call[message](last, r.Bot, "editMessageText", parameters{ChatID: r.UserID, MessageID: sent.ID, Text: body + "\n\n" + text.Capitalise(outcome)})
}

// listen polls while anything is on the phone.
func (r *relay) listen(ctx context.Context) {
	for offset := int64(0); ctx.Err() == nil; {
		changed := r.changed.Next()
		r.mu.Lock()
		idle := len(r.offered) == 0
		r.mu.Unlock()
		if idle {
			offset = 0 // after a quiet week the ids start anywhere; a press seen twice finds its form gone
			select {
			case <-changed:
			case <-ctx.Done():
			}
			continue
		}
		updates, next, err := r.poll(ctx, offset, "callback_query")
		if offset = next; err != nil && ctx.Err() == nil {
			r.report(err)
			pause(ctx, err)
		}
		for _, u := range updates {
			if u.Press != nil {
				// The decision stands whether or not the phone hears back.
				_, _ = call[bool](ctx, r.Bot, "answerCallbackQuery", parameters{PressID: u.Press.ID, Text: r.take(*u.Press)})
			}
		}
	}
}

// take acts on a button press, and returns what to show for it.
func (r *relay) take(p press) string {
	verb, id, _ := strings.Cut(p.Data, ":")
	choice := map[string]grant.Choice{"a": grant.ApproveOnce, "d": grant.RejectOnce}[verb]
	r.mu.Lock()
	offered := r.offered[id]
	r.mu.Unlock()
	switch {
	case p.From.ID != r.UserID || p.Message.Chat.ID != r.UserID:
		return "This is not yours to answer."
	case !offered || r.queue.Answer(id, forms.Answer{Choice: choice, Place: forms.Phone}) != nil:
		return "That request is no longer waiting."
	}
	return "Done."
}
