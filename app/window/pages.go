package window

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatekeeper/app/install"
	"gatekeeper/app/lang"
	"gatekeeper/app/steer"
	"gatekeeper/core/settings"
	"gatekeeper/core/text"
)

func itemRows(title, whenEmpty string, items []steer.Item) []fyne.CanvasObject {
	const most = 100
	rows := []fyne.CanvasObject{heading(title)}
	for _, item := range items[:min(len(items), most)] {
		rows = append(rows, container.NewBorder(nil, nil, nil, column(110, widget.NewButton(item.Action, item.Do)), oneLine(item.Label)))
	}
	if len(items) == 0 {
		rows = append(rows, styled(whenEmpty, colourMuted, false))
	} else if len(items) > most {
		rows = append(rows, styled(fmt.Sprintf(lang.T("(and %d more)"), len(items)-most), colourMuted, false))
	}
	return append(rows, widget.NewSeparator())
}

func stateOf(items []steer.Item) string {
	state := ""
	for _, item := range items {
		state += item.Key + item.Label + item.Action + "\n"
	}
	return state
}

func newSessionsPage(m *Main) page {
	return newRedrawn(func() (string, func() []fyne.CanvasObject) {
		waiting, live, grants := m.controls.Waiting(m.review), m.controls.LiveSessions(), m.controls.GrantsInForce()
		_, status := m.controls.Status()
		return status + stateOf(slices.Concat(waiting, live, grants)), func() []fyne.CanvasObject {
			task := widget.NewButtonWithIcon(lang.T("State a task…"), theme.DocumentCreateIcon(), m.OpenTaskForm)
			return slices.Concat(
				[]fyne.CanvasObject{container.NewHBox(styled(status, colourMuted, false), layout.NewSpacer(), task), widget.NewSeparator()},
				itemRows(lang.T("Waiting requests"), lang.T("Nothing is waiting for you."), waiting),
				itemRows(lang.T("Sessions"), lang.T("No agent is at work."), live),
				itemRows(lang.T("Grants and blocks"), lang.T("There are none."), grants),
			)
		}
	})
}

func newAgentsPage(m *Main) page {
	var fault error
	change := func(agents []install.Agent, guard bool) {
		fault = m.controls.Guard(agents, guard)
		m.Update()
	}
	return newRedrawn(func() (string, func() []fyne.CanvasObject) {
		guarded, found := install.Names(install.Guarded(m.controls.Places)), install.Found(m.controls.Places)
		found = slices.DeleteFunc(found, func(a install.Agent) bool { return slices.Contains(guarded, a.Name) })
		return fmt.Sprint(guarded, install.Names(found), fault), func() []fyne.CanvasObject {
			rows := []fyne.CanvasObject{paragraph(lang.T("A guarded agent asks Gatekeeper before each tool call. Its settings are backed up first, and open sessions need a restart."), colourMuted)}
			if len(found) > 0 {
				all := widget.NewButtonWithIcon(lang.T("Guard the agents found"), theme.ConfirmIcon(), func() { change(found, true) })
				all.Importance = widget.HighImportance
				rows = append(rows, container.NewHBox(all))
			}
			if fault != nil {
				rows = append(rows, paragraph(text.Block(fault.Error()), theme.ColorNameError))
			}
			for _, a := range install.Agents {
				isGuarded := slices.Contains(guarded, a.Name)
				state, action := styled(lang.T("Not found"), colourMuted, false), lang.T("Guard")
				if isGuarded {
					state, action = styled(lang.T("Guarded"), theme.ColorNameSuccess, true), lang.T("Stop guarding")
				} else if slices.Contains(install.Names(found), a.Name) {
					state = styled(lang.T("Found, but not guarded"), theme.ColorNameWarning, true)
				}
				button := widget.NewButton(action, func() { change([]install.Agent{a}, !isGuarded) })
				rows = append(rows, widget.NewSeparator(), container.NewBorder(nil, nil, column(180, heading(a.Title)), column(140, button), state))
			}
			return rows
		}
	})
}

// settingsPage keeps its widgets and only moves their values, so that the keyboard's focus stays.
type settingsPage struct {
	*Main
	box     *fyne.Container
	fault   *widget.RichText
	updates []func()
}

func newSettingsPage(m *Main) page {
	c := m.controls
	p := &settingsPage{Main: m, box: container.NewVBox(), fault: paragraph("", theme.ColorNameError)}
	p.addChoices(lang.T("Policy"), func() []steer.Setting { return append([]steer.Setting{c.Mode()}, c.Tiers()...) })
	p.addSwitch(func() steer.Option {
		on := c.CurrentSettings().PromptAuthority
		return steer.Option{Label: lang.T("What I ask for in a prompt needs no click"), Chosen: on, Choose: func() { steer.Save(c, "prompt_authority", !on) }}
	})
	p.addSwitch(func() steer.Option {
		on := c.CurrentSettings().AutoApprove
		return steer.Option{Label: lang.T("Answer the agent's own prompts for calls that pass"), Chosen: on, Choose: func() { steer.Save(c, "auto_approve", !on) }}
	})
	p.addChoices(lang.T("This app"), c.Appearance)
	p.addSwitch(c.StartAtLogin)
	p.box.Add(widget.NewSeparator())
	p.box.Add(p.fault)
	p.box.Add(container.NewBorder(nil, nil, widget.NewButtonWithIcon(lang.T("Open the settings file"), theme.FileTextIcon(), p.openFile),
		widget.NewButtonWithIcon(c.Quit().Label, theme.LogoutIcon(), c.Quit().Choose), oneLine(text.Line(c.ShowPath(c.Settings.Path)))))
	return p
}

func (p *settingsPage) addChoices(title string, current func() []steer.Setting) {
	p.box.Add(heading(title))
	for i, setting := range current() {
		choice := widget.NewSelect(nil, nil)
		p.box.Add(labelled(setting.Label, column(320, choice)))
		p.updates = append(p.updates, func() {
			options := current()[i].Options
			choice.OnChanged, choice.Options = nil, nil
			for _, option := range options {
				if choice.Options = append(choice.Options, option.Label); option.Chosen && choice.Selected != option.Label {
					choice.Selected = option.Label
					defer choice.Refresh()
				}
			}
			choice.OnChanged = func(string) { options[choice.SelectedIndex()].Choose() }
		})
	}
}

func (p *settingsPage) addSwitch(current func() steer.Option) {
	check := widget.NewCheck(current().Label, nil)
	p.box.Add(labelled("", check))
	p.updates = append(p.updates, func() {
		check.OnChanged = nil
		check.SetChecked(current().Chosen)
		check.OnChanged = func(bool) { current().Choose() }
	})
}

func (p *settingsPage) content() fyne.CanvasObject { return container.NewVScroll(margins(12, p.box)) }

func (p *settingsPage) update() {
	for _, update := range p.updates {
		update()
	}
	_, err := p.controls.Settings.Current()
	if p.fault.Hidden = err == nil; err != nil {
		setText(p.fault, text.Line(err.Error()), theme.ColorNameError)
	}
}

func (p *settingsPage) openFile() {
	file := p.controls.Settings
	var err error
	if _, missing := os.Stat(file.Path); missing != nil {
		err = settings.Set(file, "mode", p.controls.CurrentSettings().Mode)
	}
	p.controls.Report(errors.Join(err, p.app.OpenURL(&url.URL{Scheme: "file", Path: file.Path})))
}
