// Package tray builds the tray's menu from the state of the app.
package tray

import (
	"fmt"
	"runtime"
	"strings"

	"fyne.io/fyne/v2"

	"gatekeeper/app/lang"
	"gatekeeper/app/steer"
)

// Windows opens the app's windows.
type Windows struct {
	Review                            func(id string)
	Task, Sessions, History, Settings func()
}

// mostItems keeps a list short enough for any screen. The main window has the rest.
const mostItems = 8

// Menu returns the menu, and a text that differs whenever the menu does.
func Menu(c steer.Controls, open Windows) (*fyne.Menu, string) {
	_, status := c.Status()
	b := &builder{open: open}
	items := []*fyne.MenuItem{b.item(status, open.Sessions)}
	items = append(items, b.list(c.Waiting(open.Review), func(waiting steer.Item) *fyne.MenuItem { return b.item(waiting.Label, waiting.Do) })...)
	items = append(items, fyne.NewMenuItemSeparator(), b.setting(c.Mode()))
	for _, tier := range c.Tiers() {
		items = append(items, b.setting(tier))
	}
	quit := b.option(c.Quit())
	quit.IsQuit = true
	items = append(items, fyne.NewMenuItemSeparator(),
		b.submenu(lang.T("Sessions"), c.LiveSessions()), b.submenu(lang.T("Grants and blocks"), c.GrantsInForce()),
		b.item(lang.T("State a task…"), open.Task), fyne.NewMenuItemSeparator(),
		b.item(lang.T("History"), open.History), b.item(lang.T("Settings"), open.Settings), b.option(c.StartAtLogin()), fyne.NewMenuItemSeparator(), quit)
	return fyne.NewMenu("Gatekeeper", items...), b.state.String()
}

type builder struct {
	open  Windows
	state strings.Builder
}

func (b *builder) item(label string, action func()) *fyne.MenuItem {
	b.state.WriteString(label + "\n")
	// Menus take one character for the mark of a shortcut key, unless it is doubled.
	if mark := map[string]string{"linux": "_", "windows": "&"}[runtime.GOOS]; mark != "" {
		label = strings.ReplaceAll(label, mark, mark+mark)
	}
	return fyne.NewMenuItem(label, action)
}

func (b *builder) option(option steer.Option) *fyne.MenuItem {
	item := b.item(option.Label, option.Choose)
	item.Checked = option.Chosen
	fmt.Fprint(&b.state, option.Chosen)
	return item
}

func (b *builder) setting(setting steer.Setting) *fyne.MenuItem {
	var options []*fyne.MenuItem
	label := setting.Label
	for _, option := range setting.Options {
		if options = append(options, b.option(option)); option.Chosen {
			name, _, _ := strings.Cut(strings.ReplaceAll(option.Label, "：", ":"), ":")
			label += ": " + name
		}
	}
	parent := b.item(label, nil)
	parent.ChildMenu = fyne.NewMenu("", options...)
	return parent
}

func (b *builder) list(all []steer.Item, entry func(steer.Item) *fyne.MenuItem) []*fyne.MenuItem {
	var items []*fyne.MenuItem
	for _, one := range all[:min(len(all), mostItems)] {
		b.state.WriteString(one.Key)
		items = append(items, entry(one))
	}
	if len(all) > mostItems {
		items = append(items, b.item(fmt.Sprintf(lang.T("(and %d more)"), len(all)-mostItems), b.open.Sessions))
	}
	return items
}

func (b *builder) submenu(title string, all []steer.Item) *fyne.MenuItem {
	parent := b.item(fmt.Sprintf("%s (%d)", title, len(all)), nil)
	if parent.Disabled = len(all) == 0; len(all) > 0 {
		parent.ChildMenu = fyne.NewMenu("", b.list(all, func(one steer.Item) *fyne.MenuItem { return b.item(one.Action+": "+one.Label, one.Do) })...)
	}
	return parent
}
