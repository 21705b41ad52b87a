package window

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatekeeper/app/lang"
)

// callView shows a call of any length in monospace. It draws only the rows in sight, and
// keeps the call's end on screen when the rest must scroll.
type callView struct {
	widget.BaseWidget
	call    callText
	rows    []row
	columns int

	panel  *canvas.Rectangle
	sheet  *fyne.Container
	scroll *container.Scroll
	footer *fyne.Container
	count  *canvas.Text
	tail   *canvas.Text
}

const (
	// The view is as tall as its text, within these numbers of rows.
	fewestRows, mostRows = 2, 8
	inset                = 8
)

var monospace = fyne.TextStyle{Monospace: true}

func cellSize() fyne.Size {
	return fyne.MeasureText("M", theme.TextSize(), monospace).AddWidthHeight(0, 2)
}

func newCallView() *callView {
	v := &callView{panel: canvas.NewRectangle(nil), count: canvas.NewText("", nil), tail: canvas.NewText("", nil), columns: 72}
	v.panel.CornerRadius, v.tail.TextStyle, v.count.TextSize = 6, monospace, theme.CaptionTextSize()
	v.sheet = container.New(sheetLayout{v})
	v.scroll = container.NewVScroll(v.sheet)
	v.scroll.OnScrolled = func(fyne.Position) { v.paintRows() }
	v.footer = container.NewVBox(widget.NewSeparator(), v.count, v.tail)
	v.ExtendBaseWidget(v)
	return v
}

func (v *callView) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewStack(v.panel, margins(inset, container.NewBorder(nil, v.footer, nil, nil, v.scroll))))
}

func (v *callView) MinSize() fyne.Size {
	height := float32(min(max(len(v.rows), fewestRows), mostRows))*cellSize().Height + 2*inset
	if len(v.rows) > mostRows {
		height += v.footer.MinSize().Height + theme.Padding()
	}
	return fyne.NewSize(200, height)
}

func (v *callView) Resize(size fyne.Size) {
	v.BaseWidget.Resize(size)
	if columns := int((size.Width - 2*inset - theme.ScrollBarSize()) / cellSize().Width); columns != v.columns && columns > 10 {
		v.columns = columns
		v.show(v.call)
	}
	v.paintRows()
}

// show displays a call, scrolled to its first risky part.
func (v *callView) show(call callText) {
	v.call, v.rows = call, call.wrap(v.columns)
	v.footer.Hidden = len(v.rows) <= mostRows
	v.count.Text = fmt.Sprintf(lang.T("%d characters in all; scroll to read them. The call ends with:"), utf8.RuneCountInString(call.text))
	v.tail.Text = "…" + call.tail(v.columns-1)
	v.panel.FillColor, v.count.Color, v.tail.Color = theme.Color(colourPanel), theme.Color(colourMuted), theme.Color(theme.ColorNameForeground)
	risky := slices.IndexFunc(v.rows, func(r row) bool { marked := call.markedIn(r); return marked.from < marked.to })
	v.Refresh()
	v.scroll.Offset.Y = float32(max(0, min(risky-2, len(v.rows)-mostRows))) * cellSize().Height
	v.scroll.Refresh()
	v.paintRows()
}

func (v *callView) paintRows() {
	cell := cellSize()
	first := max(0, int(v.scroll.Offset.Y/cell.Height))
	v.sheet.Objects = nil
	for i := first; i < min(len(v.rows), first+int(v.scroll.Size().Height/cell.Height)+2); i++ {
		r, top := v.rows[i], float32(i)*cell.Height
		widthOf := func(from, to int) float32 {
			return fyne.MeasureText(v.call.text[from:to], theme.TextSize(), monospace).Width
		}
		if marked := v.call.markedIn(r); marked.from < marked.to {
			mark := canvas.NewRectangle(theme.Color(colourMarked))
			mark.Move(fyne.NewPos(widthOf(r.from, marked.from), top))
			mark.Resize(fyne.NewSize(widthOf(marked.from, marked.to), cell.Height))
			v.sheet.Objects = append(v.sheet.Objects, mark)
		}
		line := canvas.NewText(v.call.text[r.from:r.to], theme.Color(v.colourOf(r)))
		line.TextStyle = monospace
		line.Move(fyne.NewPos(0, top))
		line.Resize(fyne.NewSize(v.sheet.Size().Width, cell.Height))
		v.sheet.Objects = append(v.sheet.Objects, line)
	}
	v.sheet.Refresh()
}

func (v *callView) colourOf(r row) fyne.ThemeColorName {
	if v.call.isDiff && r.lineStart > 0 && r.lineStart < len(v.call.text) {
		switch v.call.text[r.lineStart] {
		case '+':
			return theme.ColorNameSuccess
		case '-':
			return theme.ColorNameError
		}
	}
	return theme.ColorNameForeground
}

// sheetLayout gives the scroller the height of every row, drawn or not.
type sheetLayout struct{ view *callView }

func (sheetLayout) Layout([]fyne.CanvasObject, fyne.Size) {}

func (l sheetLayout) MinSize([]fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, float32(len(l.view.rows))*cellSize().Height)
}
