package e2e

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// newDesktopRig adds a private display, session bus, tray, notification server and keyring, less any parts named.
func newDesktopRig(t testing.TB, without ...string) *rig {
	t.Helper()
	r := newRig(t)
	desktop := exec.Command("testdata/with-desktop", "sh", "-c", "env; echo; exec cat") //nolint:noctx // it must clean up after itself
	desktop.Env, desktop.Stderr = append(r.Env(), "DESKTOP_SIZE=1920x1200", "DESKTOP_WITHOUT="+strings.Join(without, ",")), os.Stderr
	hold, _ := desktop.StdinPipe()
	output, _ := desktop.StdoutPipe()
	if err := desktop.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = hold.Close()
		_ = desktop.Wait()
	})
	kept := regexp.MustCompile(`^(DISPLAY|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR|LIBGL_ALWAYS_SOFTWARE|LANGUAGE|DESKTOP_DIR)=`)
	for lines := bufio.NewScanner(output); lines.Scan() && lines.Text() != ""; {
		if kept.MatchString(lines.Text()) {
			r.env = append(r.env, lines.Text())
		}
	}
	if len(r.env) == len(r.Env()) {
		t.Fatal("the desktop did not start")
	}
	// A developer who has been here before is not shown the first start's window.
	r.write(stateDir+"/guarded", "")
	return r
}

// tool runs one of the programs that drive the desktop.
func (r *rig) tool(program string, args ...string) string {
	r.t.Helper()
	output, err := r.command(program, args...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return strings.TrimSpace(string(output))
}

const (
	approvalWindow = "^Gatekeeper approval"
	mainWindow     = "^Gatekeeper$"
	taskWindow     = "^Gatekeeper task$"
)

func (r *rig) findWindow(title string) string {
	id, _ := r.command("xdotool", "search", "--onlyvisible", "--name", title).Output() // it fails when there is none
	return strings.TrimSpace(string(id))
}

// xWindow is a window on the screen.
type xWindow struct {
	*rig
	id string
}

// window waits until a window is on the screen and its buttons take clicks.
func (r *rig) window(title string) xWindow {
	r.t.Helper()
	r.eventually("the window "+title, func() bool { return r.findWindow(title) != "" })
	time.Sleep(1200 * time.Millisecond)
	return xWindow{r, r.findWindow(title)}
}

func (r *rig) awaitNoWindow(title string) {
	r.t.Helper()
	r.eventually("the window "+title+" to go", func() bool { return r.findWindow(title) == "" })
}

// point is a place in a window. Negative numbers count from the right and the bottom.
type point struct{ x, y int }

var (
	approveButton = point{-85, -30}
	rejectButton  = point{-215, -30}
	moreButton    = point{50, -30}
	noteField     = point{300, -70}
	background    = point{330, 22}
)

func (w xWindow) moveTo(at point) {
	w.t.Helper()
	var width, height int
	geometry := w.tool("xdotool", "getwindowgeometry", w.id)
	if _, err := fmt.Sscanf(geometry[strings.LastIndex(geometry, " ")+1:], "%dx%d", &width, &height); err != nil {
		w.t.Fatal(err)
	}
	w.tool("xdotool", "mousemove", "--window", w.id, strconv.Itoa((at.x+width)%width), strconv.Itoa((at.y+height)%height), "sleep", "0.1")
}

func (w xWindow) click(at point) {
	w.t.Helper()
	w.moveTo(at)
	w.tool("xdotool", "click", "1", "sleep", "0.3")
}

// clickUntil repeats a click, since a loaded machine may not have painted the button yet.
func (w xWindow) clickUntil(at point, answered *hookRun) {
	w.t.Helper()
	w.eventually("a click to answer", func() bool {
		w.click(at)
		select {
		case <-answered.done:
		case <-time.After(3 * time.Second):
		}
		return !answered.waiting()
	})
}

// chooseFromMenu picks the nth of the further choices with the keyboard.
func (w xWindow) chooseFromMenu(n int) {
	w.t.Helper()
	w.click(moreButton)
	time.Sleep(500 * time.Millisecond)
	w.tool("xdotool", append(append([]string{"key", "--delay", "80"}, strings.Fields(strings.Repeat("Down ", n))...), "Return")...)
}

func (w xWindow) close() { w.tool("wmctrl", "-ic", w.id) }

// screenshot saves a picture if SCREENSHOTS names a folder, and checks that the window is painted.
func (w xWindow) screenshot(name string) {
	w.t.Helper()
	file := filepath.Join(w.t.TempDir(), name+".png")
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		file = filepath.Join(dir, name+".png")
	}
	w.tool("import", "-window", w.id, "-strip", file)
	if colours, _ := strconv.Atoi(w.tool("identify", "-format", "%k", file)); colours < 50 {
		w.t.Errorf("%s is blank: it has %d colours", name, colours)
	}
}

func (r *rig) callTray(path, method string, args ...string) string {
	r.t.Helper()
	output, _ := r.command("gdbus", append([]string{"call", "-e", "-d", fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", r.app.Process.Pid), "-o", path, "-m", method, "--"}, args...)...).Output()
	return string(output)
}

func (r *rig) trayMenu() string {
	return r.callTray("/StatusNotifierItem/menu", "com.canonical.dbusmenu.GetLayout", "0", "-1", "[]")
}

func (r *rig) trayIcon() string {
	return r.callTray("/StatusNotifierItem", "org.freedesktop.DBus.Properties.Get", "org.kde.StatusNotifierItem", "IconPixmap")
}

// trayItem returns the id of the item whose label starts with the last of the labels, and comes after the others.
func (r *rig) trayItem(labels ...string) (id string) {
	r.t.Helper()
	r.eventually(fmt.Sprint("the tray item ", labels), func() bool {
		menu := r.trayMenu()
		for _, label := range labels {
			at := regexp.MustCompile(`(\d+), \{[^}]*'label': <['"]` + regexp.QuoteMeta(label)).FindStringSubmatchIndex(menu)
			if at == nil {
				return false
			}
			id, menu = menu[at[2]:at[3]], menu[at[1]:]
		}
		return true
	})
	return id
}

func (r *rig) clickTray(labels ...string) {
	r.t.Helper()
	r.trayItem(labels...)
	time.Sleep(500 * time.Millisecond) // the ids change while the menu is being set
	r.callTray("/StatusNotifierItem/menu", "com.canonical.dbusmenu.Event", r.trayItem(labels...), "clicked", `<"">`, "0")
}

// notifications returns what the notification server has been sent.
func (r *rig) notifications() string {
	r.tool("dunstctl", "close-all")
	return r.tool("dunstctl", "history")
}

func (r *rig) awaitNotification(part string) {
	r.t.Helper()
	r.eventually("a notification with "+part, func() bool { return strings.Contains(r.notifications(), part) })
}
