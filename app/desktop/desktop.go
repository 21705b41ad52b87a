//go:build cgo

// Package desktop puts the tray and the windows on the screen, and keeps them in step with the gate.
package desktop

import (
	"time"

	"fyne.io/fyne/v2"
	fyneapp "fyne.io/fyne/v2/app"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/systray"
	"github.com/go-gl/glfw/v3.3/glfw"

	"gatekeeper/app/daemon"
	_ "gatekeeper/app/desktop/plainlocale"
	"gatekeeper/app/forms"
	"gatekeeper/app/lang"
	"gatekeeper/app/places"
	"gatekeeper/app/steer"
	"gatekeeper/app/tray"
	"gatekeeper/app/window"
	"gatekeeper/assets"
	"gatekeeper/core/settings"
)

// screen is what is on show. Its methods run on Fyne's thread.
type screen struct {
	steer.Controls
	ui       fyne.App
	approval *window.Approval
	main     *window.Main

	look      appearance
	mood      assets.Mood
	menuState string
}

type appearance struct {
	theme   settings.Theme
	english bool
}

// Run implements daemon.Desktop.
func Run(app *daemon.App, serve func()) {
	fyneapp.SetMetadata(fyne.AppMetadata{
		ID: places.AppID, Name: "Gatekeeper", Icon: fyne.NewStaticResource("gatekeeper.png", assets.AppIcon), Migrations: map[string]bool{"fyneDo": true},
	})
	s := &screen{Controls: steer.Controls{App: app}, ui: fyneapp.NewWithID(places.AppID)}
	s.look = appearance{app.CurrentSettings().Theme, lang.IsEnglish()}
	s.ui.Settings().SetTheme(window.Theme(s.look.theme))
	s.approval = window.NewApproval(s.ui, func(id string, answer forms.Answer) {
		_ = app.Forms.Answer(id, answer) // an answer from elsewhere came first
	}, time.Now)
	s.approval.BeforeFirstShow = func(show func()) {
		glfw.WindowHint(glfw.Floating, glfw.True)
		defer glfw.WindowHint(glfw.Floating, glfw.False)
		show()
	}
	s.main = window.NewMain(s.ui, s.Controls, s.review)
	s.updateTray() // the first menu must be set before Run
	s.ui.Lifecycle().SetOnStarted(func() {
		app.Forms.Attend(forms.Everything)
		serve()
		go s.followForms()
		go s.followRest()
	})
	s.ui.Run()
}

func (s *screen) review(id string) { s.approval.Bring(id, s.Forms.Waiting()) }

// followForms keeps the approval window current. It is apart from the rest so that nothing delays a request.
func (s *screen) followForms() {
	for {
		changed := s.Forms.Changed.Next()
		waiting := s.Forms.Waiting()
		fyne.DoAndWait(func() { s.approval.Update(waiting) })
		for ticking := true; ticking; {
			var tick <-chan time.Time
			if len(waiting) > 0 {
				tick = time.After(100 * time.Millisecond)
			}
			select {
			case <-s.Done:
				return
			case <-changed:
				ticking = false
			case <-tick:
				fyne.Do(s.approval.Tick)
			}
		}
	}
}

func (s *screen) followRest() {
	if s.IsFirstStart() {
		fyne.Do(func() { s.main.Open(window.AgentsTab) })
	} else if !s.Background && !hasTrayHost() {
		fyne.Do(func() { s.main.Open(window.SessionsTab) })
	}
	for {
		formsChanged, sessionsChanged, standingChanged := s.Forms.Changed.Next(), s.Sessions.Changed.Next(), s.Standing.Next()
		fyne.DoAndWait(s.update)
		select {
		case <-s.Done:
			fyne.Do(s.ui.Quit)
			return
		case <-s.Raised:
			fyne.Do(func() { s.main.Open(window.SessionsTab) })
		case <-formsChanged:
		case <-sessionsChanged:
		case <-standingChanged:
		case <-time.After(2 * time.Second): // times left, the log, and agents that have exited
		}
		time.Sleep(150 * time.Millisecond) // lets a request paint first, and merges bursts
	}
}

func (s *screen) update() {
	if look := (appearance{s.CurrentSettings().Theme, lang.IsEnglish()}); look != s.look {
		s.look = look
		s.ui.Settings().SetTheme(window.Theme(look.theme))
		s.approval.Redraw()
		s.main.Redraw()
	}
	s.main.Update()
	s.updateTray()
}

func (s *screen) updateTray() {
	host, ok := s.ui.(desktop.App)
	if !ok {
		return
	}
	open := func(tab window.Tab) func() { return func() { s.main.Open(tab) } }
	menu, state := tray.Menu(s.Controls, tray.Windows{
		Review: s.review, Task: s.main.OpenTaskForm, Sessions: open(window.SessionsTab), History: open(window.HistoryTab), Settings: open(window.SettingsTab),
	})
	started := s.menuState != ""
	if state != s.menuState {
		s.menuState = state
		host.SetSystemTrayMenu(menu)
	}
	if mood, status := s.Status(); mood != s.mood && started {
		s.mood = mood
		host.SetSystemTrayIcon(fyne.NewStaticResource(string(mood)+".png", assets.Icon(mood)))
		systray.SetTooltip("Gatekeeper: " + status)
	}
}
