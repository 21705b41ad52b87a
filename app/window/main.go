package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"

	"gatekeeper/app/lang"
	"gatekeeper/app/steer"
)

// Tab is one page of the main window.
type Tab int

// The tabs, in order.
const (
	SessionsTab Tab = iota
	HistoryTab
	AgentsTab
	SettingsTab
)

// Main is the main window. Everything in the tray can be reached from it too. Use it on Fyne's thread only.
type Main struct {
	fyne.Window
	app      fyne.App
	controls steer.Controls
	review   func(id string)

	// These are nil while the window is hidden, so that a long history takes no memory then.
	tabs     *container.AppTabs
	pages    []page
	history  *historyPage
	taskForm fyne.Window
}

// page is the content of a tab.
type page interface {
	content() fyne.CanvasObject
	update()
}

// NewMain builds the window, hidden. review brings up a waiting request.
func NewMain(app fyne.App, controls steer.Controls, review func(id string)) *Main {
	m := &Main{Window: app.NewWindow("Gatekeeper"), app: app, controls: controls, review: review}
	m.Resize(fyne.NewSize(900, 620))
	m.CenterOnScreen()
	m.SetCloseIntercept(func() {
		m.Hide()
		m.tabs, m.pages, m.history = nil, nil, nil
		m.SetContent(container.NewStack())
	})
	for tab, key := range []fyne.KeyName{fyne.Key1, fyne.Key2, fyne.Key3, fyne.Key4} {
		m.Canvas().AddShortcut(&desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}, func(fyne.Shortcut) { m.Open(Tab(tab)) })
	}
	return m
}

// Open shows the window at a tab.
func (m *Main) Open(tab Tab) {
	if m.tabs == nil {
		m.build()
	}
	m.tabs.SelectIndex(int(tab))
	m.Update()
	m.Show()
	m.RequestFocus()
}

func (m *Main) build() {
	m.history = newHistoryPage(m)
	m.pages = []page{newSessionsPage(m), m.history, newAgentsPage(m), newSettingsPage(m)}
	m.tabs = container.NewAppTabs(
		container.NewTabItemWithIcon(lang.T("Sessions and grants"), theme.ComputerIcon(), m.pages[SessionsTab].content()),
		container.NewTabItemWithIcon(lang.T("History"), theme.HistoryIcon(), m.pages[HistoryTab].content()),
		container.NewTabItemWithIcon(lang.T("Agents"), theme.AccountIcon(), m.pages[AgentsTab].content()),
		container.NewTabItemWithIcon(lang.T("Settings"), theme.SettingsIcon(), m.pages[SettingsTab].content()),
	)
	m.tabs.OnSelected = func(*container.TabItem) { m.Update() }
	m.SetContent(m.tabs)
}

// Update brings the tab in sight up to date.
func (m *Main) Update() {
	if m.tabs != nil {
		m.pages[m.tabs.SelectedIndex()].update()
	}
}

// Redraw builds the window again after a change of language or theme.
func (m *Main) Redraw() {
	if m.tabs != nil {
		tab := m.tabs.SelectedIndex()
		m.build()
		m.tabs.SelectIndex(tab)
		m.Update()
	}
}

// redrawn is a page that is built anew whenever what it shows has changed, and only then,
// so that the keyboard's focus stays where it is.
type redrawn struct {
	box *fyne.Container
	// describe returns the state that the page shows, and a function that draws it.
	describe func() (state string, draw func() []fyne.CanvasObject)
	state    *string
}

func newRedrawn(describe func() (string, func() []fyne.CanvasObject)) *redrawn {
	return &redrawn{box: container.NewVBox(), describe: describe}
}

func (r *redrawn) content() fyne.CanvasObject { return container.NewVScroll(margins(12, r.box)) }

func (r *redrawn) update() {
	if state, draw := r.describe(); r.state == nil || *r.state != state {
		r.state, r.box.Objects = &state, draw()
		r.box.Refresh()
	}
}
