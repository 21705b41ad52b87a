//go:build cgo && !linux

package desktop

func (w onTop) Show() { w.showWithHints() }

// backstage has no way to paint a window unseen here, so the window is made for the first request.
func (onTop) backstage(func()) {}
