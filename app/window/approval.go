package window

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatekeeper/app/forms"
	"gatekeeper/app/lang"
	"gatekeeper/core/grant"
	"gatekeeper/core/text"
)

// ApprovalTitle starts the approval window's title in every language.
const ApprovalTitle = "Gatekeeper approval"

// unseen is how long a new request takes no click, so that one meant for the last request cannot answer it.
const unseen = 600 * time.Millisecond

// Approval is the window that shows one waiting request at a time. Use it on Fyne's thread only.
type Approval struct {
	fyne.Window
	// BeforeFirstShow, if set, wraps the first Show, when the system's window is made.
	BeforeFirstShow func(show func())

	answer func(id string, answer forms.Answer)
	now    func() time.Time
	// form is on the screen since shown. Its ID is empty while the window is hidden.
	form    forms.Form
	shown   time.Time
	hearing hearing

	band                          *canvas.Rectangle
	risk, position, countdown     *widget.RichText
	headline, others, who         *widget.RichText
	call                          *callView
	notes                         *fyne.Container
	note                          *deafEntry
	more, rejectOnce, approveOnce *deafButton
	menu                          *widget.PopUpMenu
}

// NewApproval builds the window, hidden.
func NewApproval(app fyne.App, answer func(id string, answer forms.Answer), now func() time.Time) *Approval {
	a := &Approval{
		Window: app.NewWindow(ApprovalTitle), answer: answer, now: now, band: canvas.NewRectangle(nil), call: newCallView(), notes: tight(),
		risk: styled("", colourLow, true), position: styled("", colourMuted, false), countdown: styled("", colourMuted, false),
		headline: heading(""), others: paragraph("", theme.ColorNameForeground), who: styled("", colourMuted, false),
	}
	a.headline.Segments[0].(*widget.TextSegment).Style.SizeName, a.headline.Wrapping = sizeFinding, fyne.TextWrapWord
	a.who.Truncation = fyne.TextTruncateEllipsis
	a.band.SetMinSize(fyne.NewSize(0, 5))
	reject := func() { a.choose(a.form.ID, grant.RejectOnce) }
	a.hearing.onEscape = reject
	a.note, a.more, a.rejectOnce = newDeafEntry(&a.hearing), newDeafButton(&a.hearing, a.showMenu), newDeafButton(&a.hearing, reject)
	a.approveOnce = newDeafButton(&a.hearing, func() { a.choose(a.form.ID, grant.ApproveOnce) })
	a.note.OnSubmitted = func(string) { reject() }
	a.more.Icon, a.more.IconPlacement, a.approveOnce.Importance = theme.MenuDropUpIcon(), widget.ButtonIconTrailingText, widget.HighImportance

	top := tight(container.NewHBox(a.risk, layout.NewSpacer(), a.position), a.headline, a.others, a.who)
	buttons := container.NewHBox(a.more, a.countdown, layout.NewSpacer(), column(110, a.rejectOnce), column(140, a.approveOnce))
	sides := layout.NewCustomPaddedLayout(0, 4, 8, 8)
	body := container.NewBorder(container.NewVBox(top, container.New(sides, a.call)), container.New(sides, container.NewVBox(a.note, buttons)), nil, nil, container.NewVScroll(a.notes))
	a.SetPadded(false)
	a.SetContent(container.NewStack(newClickCatcher(&a.hearing), container.NewBorder(a.band, nil, nil, nil, margins(8, body))))
	a.Resize(fyne.NewSize(680, 540))
	a.CenterOnScreen()
	a.SetCloseIntercept(reject)
	a.Canvas().SetOnTypedKey(func(key *fyne.KeyEvent) { a.hearing.passes(key) })
	return a
}

// Update shows the request that is already on screen if it still waits, or else the oldest.
func (a *Approval) Update(waiting []forms.Form) {
	at := max(0, slices.IndexFunc(waiting, func(f forms.Form) bool { return f.ID == a.form.ID }))
	switch {
	case len(waiting) == 0:
		a.closeMenu()
		a.form = forms.Form{}
		a.call.show(callText{})
		a.Hide()
		return
	case waiting[at].ID != a.form.ID:
		a.present(waiting[at])
	}
	position := ""
	if len(waiting) > 1 {
		position = fmt.Sprintf(lang.T("%d of %d waiting"), at+1, len(waiting))
	}
	setText(a.position, position, colourMuted)
	a.Tick()
}

// Bring shows a request that the developer picked. Having asked for it, they may use the keyboard at once.
func (a *Approval) Bring(id string, waiting []forms.Form) {
	if at := slices.IndexFunc(waiting, func(f forms.Form) bool { return f.ID == id }); at >= 0 {
		a.present(waiting[at])
		a.Update(waiting)
		a.hearing.clicked = true
		a.RequestFocus()
	}
}

// Redraw shows the request again after a change of language or theme.
func (a *Approval) Redraw() {
	if a.form.ID != "" {
		a.fill()
	}
}

func (a *Approval) present(form forms.Form) {
	a.closeMenu()
	a.form, a.hearing.clicked = form, false
	a.Canvas().Unfocus()
	a.note.SetText("")
	a.fill()
	if show := a.BeforeFirstShow; show != nil {
		a.BeforeFirstShow = nil
		show(a.Show)
	} else {
		a.Show()
	}
	a.shown = a.now()
	a.Tick()
}

func (a *Approval) fill() {
	form, colour := a.form, riskColour(a.form.Tier())
	findings := form.Findings()
	a.SetTitle(ApprovalTitle + ": " + text.Line(form.Agent))
	a.band.FillColor = theme.Color(colour)
	setText(a.risk, form.Risk()+" · "+lang.T(string(form.Open[0].Kind)), colour)
	// What does not fit above the call is listed in full below it.
	const longestHeadline, mostBeside = 160, 2
	setText(a.headline, text.Shorten(findings[0], longestHeadline), theme.ColorNameForeground)
	var beside []string
	for _, finding := range findings[1:min(len(findings), 1+mostBeside)] {
		beside = append(beside, "+ "+text.Shorten(finding, longestHeadline/2))
	}
	if hidden := len(findings) - 1 - mostBeside; hidden > 0 {
		beside[mostBeside-1] += " " + fmt.Sprintf(lang.T("(and %d more)"), hidden)
	}
	setText(a.others, strings.Join(beside, "\n"), theme.ColorNameForeground)
	a.others.Hidden = len(beside) == 0
	setText(a.who, text.Line(fmt.Sprintf(lang.T("%s in %s, using %s"), form.Agent, form.Project, text.Shorten(form.Tool, 60))), colourMuted)
	a.call.show(newCallText(form))

	a.notes.Objects = nil
	for _, note := range form.Notes() {
		a.notes.Add(labelled(note.Label, paragraph(note.Text, map[bool]fyne.ThemeColorName{true: theme.ColorNameWarning, false: theme.ColorNameForeground}[note.Warns])))
	}
	for i, finding := range findings[:min(len(findings), 50)] {
		if i > mostBeside || text.Shorten(finding, longestHeadline/min(i+1, 2)) != finding {
			a.notes.Add(labelled(lang.T("In full"), paragraph(finding, theme.ColorNameForeground)))
		}
	}
	a.note.SetPlaceHolder(lang.T("Note for the agent, sent if you reject"))
	a.more.SetText(lang.T("More"))
	a.rejectOnce.SetText(form.Label(grant.RejectOnce))
	a.approveOnce.SetText(form.Label(grant.ApproveOnce))
	a.Content().Refresh()
	a.Content().Refresh() // wrapped text knows its height only once it has been given its width
}

// Tick advances the countdown, and wakes the buttons once the request has been on screen long enough to see.
func (a *Approval) Tick() {
	if a.form.ID == "" {
		return
	}
	left := max(0, int(a.form.Expires.Sub(a.now()).Seconds()))
	setText(a.countdown, fmt.Sprintf(lang.T("Denied in %d:%02d"), left/60, left%60), colourMuted)
	for _, button := range []*deafButton{a.more, a.rejectOnce, a.approveOnce} {
		if a.isUnseen() {
			button.Disable()
		} else {
			button.Enable()
		}
	}
}

func (a *Approval) isUnseen() bool { return a.now().Sub(a.shown).Abs() < unseen }

func (a *Approval) choose(id string, choice grant.Choice) {
	if id == a.form.ID && id != "" && (choice == grant.RejectOnce || !a.isUnseen()) {
		a.answer(id, forms.Answer{Choice: choice, Note: strings.TrimSpace(a.note.Text), Place: forms.Window})
	}
}

func (a *Approval) showMenu() {
	var items []*fyne.MenuItem
	previous, id := grant.ApproveOnce, a.form.ID
	for _, choice := range a.form.Choices {
		if choice == grant.ApproveOnce || choice == grant.RejectOnce {
			continue
		}
		if len(items) > 0 && (choice.Approves() != previous.Approves() || choice.Delegates() != previous.Delegates()) {
			items = append(items, fyne.NewMenuItemSeparator())
		}
		items, previous = append(items, fyne.NewMenuItem(a.form.Label(choice), func() { a.choose(id, choice) })), choice
	}
	a.menu = widget.NewPopUpMenu(fyne.NewMenu("", items...), a.Canvas())
	a.menu.ShowAtRelativePosition(fyne.NewPos(0, -a.menu.MinSize().Height-theme.Padding()), a.more)
}

func (a *Approval) closeMenu() {
	if a.menu != nil {
		a.menu.Hide()
		a.menu = nil
	}
}
