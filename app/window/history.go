package window

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatekeeper/app/forms"
	"gatekeeper/app/lang"
	"gatekeeper/core/audit"
	"gatekeeper/core/text"
	"gatekeeper/core/verdict"
)

// historyFilter picks entries of the log.
type historyFilter struct {
	// search is words that must all appear, in any case.
	search string
	// outcome is an index into outcomeFilters.
	outcome int
}

var outcomeFilters = []func(*audit.Entry) bool{
	func(*audit.Entry) bool { return true },
	func(e *audit.Entry) bool { return e.Outcome == audit.Denied },
	func(e *audit.Entry) bool { return e.Verdict == string(verdict.Ask) },
	func(e *audit.Entry) bool { return e.Outcome == audit.Allowed },
}

// apply returns the entries that match, newest first.
func (f historyFilter) apply(entries []audit.Entry) []*audit.Entry {
	words := strings.Fields(strings.ToLower(f.search))
	var matches []*audit.Entry
	for i := range slices.Backward(entries) {
		e := &entries[i]
		if !outcomeFilters[f.outcome](e) {
			continue
		}
		all := ""
		if len(words) > 0 {
			all = strings.ToLower(strings.Join(append([]string{e.Call, e.Reason, e.Agent, e.Project, e.Session, e.Tool, e.Source}, e.Consequences...), "\n"))
		}
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) }) {
			matches = append(matches, e)
		}
	}
	return matches
}

// historyPage reads and filters the log off Fyne's thread, and draws only the rows in sight.
type historyPage struct {
	*Main
	// reader and entries belong to the one load that is under way.
	reader  *audit.Reader
	entries []audit.Entry
	loading bool

	wanted, applied historyFilter
	shown           []*audit.Entry

	list    *widget.List
	count   *widget.RichText
	details *fyne.Container
	layout  fyne.CanvasObject
}

func newHistoryPage(m *Main) *historyPage {
	p := &historyPage{Main: m, reader: audit.NewReader(m.controls.Places.Log()), count: styled("", colourMuted, false), applied: historyFilter{outcome: -1}}
	p.details = tight(styled(lang.T("Select a decision to see its reasons."), colourMuted, false))
	search := widget.NewEntry()
	search.SetPlaceHolder(lang.T("Search calls, reasons, agents and projects"))
	search.OnChanged = func(words string) { p.wanted.search = words; p.update() }
	outcome := widget.NewSelect([]string{lang.T("All decisions"), lang.T("Denied"), lang.T("Needed an answer"), lang.T("Allowed")}, nil)
	outcome.SetSelectedIndex(0)
	outcome.OnChanged = func(string) { p.wanted.outcome = outcome.SelectedIndex(); p.update() }
	p.list = widget.NewList(func() int { return len(p.shown) }, newHistoryRow, p.fillRow)
	p.list.OnSelected = func(row int) { p.showDetails(*p.shown[row]) }
	split := container.NewVSplit(p.list, container.NewVScroll(p.details))
	split.Offset = 0.62
	p.layout = margins(8, container.NewBorder(container.NewBorder(nil, nil, nil, container.NewHBox(column(180, outcome), p.count), search), nil, nil, nil, split))
	return p
}

func (p *historyPage) content() fyne.CanvasObject { return p.layout }

func newHistoryRow() fyne.CanvasObject {
	call := oneLine("")
	call.TextStyle = monospace
	return container.NewBorder(nil, nil, container.NewHBox(column(132, styled("", colourMuted, false)), column(76, heading("")), column(72, styled("", colourMuted, false))), nil, call)
}

func (p *historyPage) fillRow(row int, object fyne.CanvasObject) {
	e, parts := p.shown[row], object.(*fyne.Container).Objects
	cell := func(i int) *widget.RichText {
		return parts[1].(*fyne.Container).Objects[i].(*fyne.Container).Objects[0].(*widget.RichText)
	}
	parts[0].(*widget.Label).SetText(text.Line(text.Shorten(cmp.Or(e.Call, e.Reason), 160)))
	setText(cell(0), e.Time.Local().Format("01-02 15:04:05"), colourMuted)
	if setText(cell(2), text.Line(fmt.Sprintf("%.8s", e.Agent)), colourMuted); e.Outcome == audit.Allowed {
		setText(cell(1), lang.T("Allowed"), theme.ColorNameSuccess)
	} else {
		setText(cell(1), lang.T("Denied"), theme.ColorNameError)
	}
}

func (p *historyPage) update() {
	if p.loading {
		return
	}
	p.loading = true
	filter, stale := p.wanted, p.wanted != p.applied
	go func() {
		fresh, err := p.reader.Next(0)
		p.controls.Report(err)
		p.entries = append(p.entries, fresh...)
		var shown []*audit.Entry
		if stale = stale || len(fresh) > 0; stale {
			shown = filter.apply(p.entries)
		}
		fyne.Do(func() {
			if p.loading = false; stale {
				p.show(filter, shown)
			}
			if p.wanted != filter {
				p.update()
			}
		})
	}()
}

func (p *historyPage) show(filter historyFilter, shown []*audit.Entry) {
	if p.list.UnselectAll(); filter != p.applied {
		p.list.ScrollToOffset(0)
	}
	p.applied, p.shown = filter, shown
	setText(p.count, fmt.Sprintf(lang.T("%d shown"), len(shown)), colourMuted)
	p.list.Refresh()
}

func (p *historyPage) showDetails(e audit.Entry) {
	p.details.Objects = nil
	add := func(label, body string) {
		if body != "" {
			p.details.Add(labelled(label, paragraph(text.Block(body), theme.ColorNameForeground)))
		}
	}
	var kinds, reasons []string
	for _, kind := range e.Consequences {
		kinds = append(kinds, lang.T(kind))
	}
	for clause := range strings.SplitSeq(strings.TrimPrefix(e.Reason, "it "), "; and it ") {
		reasons = append(reasons, forms.Headline(clause))
	}
	if e.Checkpoint != "" {
		p.details.Add(margins(4, container.NewHBox(widget.NewButtonWithIcon(lang.T("Restore…"), theme.ContentUndoIcon(), func() { p.openRestore(e.Checkpoint) }))))
	}
	add(lang.T("Reason"), strings.Join(reasons, "\n"))
	add(lang.T("Call"), e.Call)
	add(lang.T("Source"), forms.Headline(e.Source))
	add(lang.T("Settled by"), lang.T(e.By))
	add(lang.T("Consequences"), strings.Join(kinds, ", "))
	add(lang.T("Where"), strings.Join([]string{e.Agent, p.controls.ShowPath(e.Project), e.Time.Local().Format(time.DateTime)}, " · "))
	p.details.Refresh()
}
