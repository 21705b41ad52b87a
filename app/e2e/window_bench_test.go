//go:build bench

package e2e

import (
	"fmt"
	"image"
	"slices"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"
)

// answerForms raises n forms, each with a text of its own, and approves each with a click in the real window.
// It returns the time from the start of each hook until its command was on the screen.
func answerForms(r *rig, n int) (painted []time.Duration) {
	r.t.Helper()
	e := r.eye()
	defer e.Close()
	screen := xproto.Setup(e.Conn).DefaultScreen(e.Conn)
	// The window is in the middle of the screen, and this column crosses the mark on its command, in either theme.
	column := image.Rect(0, -250, 1, 0).Add(image.Pt(int(screen.WidthInPixels)/2-300, int(screen.HeightInPixels)/2))
	isMark := func(colour uint32) bool { return colour == 0xffe2a8 || colour == 0x5c4210 }
	for range n {
		name := fmt.Sprintf("draft-%d.md", time.Now().UnixNano())
		r.write(name, "unsaved")
		started := time.Now()
		call := r.shell("forms", "rm "+name)
		for !slices.ContainsFunc(e.colours(screen.Root, column), isMark) {
			if time.Sleep(2 * time.Millisecond); time.Since(started) > time.Minute {
				r.t.Fatal("no form was painted")
			}
		}
		painted = append(painted, time.Since(started))
		r.window(approvalWindow).clickUntil(approveButton, call)
		call.passes()
		r.Run("rm " + name)
		r.awaitNoWindow(approvalWindow)
	}
	return painted
}

func BenchmarkWindow(b *testing.B) {
	r := newDesktopRig(b)
	r.start()
	r.trayItem("On guard")
	time.Sleep(2 * time.Second) // the panel has drawn the icon
	painted := answerForms(r, 21)
	first, median := medianMillis(painted[:1]), medianMillis(painted[1:])
	b.ReportMetric(first, "first-ms")
	b.ReportMetric(median, "median-ms")
	row(b, "from request to painted window, with software OpenGL", "under 100 ms, the first included", max(first, median) < 100, "%.0f ms the first, %.0f ms the median of the rest", first, median)
}
