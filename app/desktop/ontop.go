//go:build cgo

package desktop

import (
	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.3/glfw"
)

// onTop is a window that stays above the others, and leaves the keyboard where the developer is typing. Fyne has no call for either.
type onTop struct{ fyne.Window }

// showWithHints matters the first time, when the system's window is made.
func (w onTop) showWithHints() {
	glfw.WindowHint(glfw.Floating, glfw.True)
	glfw.WindowHint(glfw.FocusOnShow, glfw.False)
	w.Window.Show()
	glfw.WindowHint(glfw.Floating, glfw.False)
	glfw.WindowHint(glfw.FocusOnShow, glfw.True)
}
