package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Every text here is a plain segment or label. Nothing is ever parsed as Markdown.

// styled is one run of text in a role's colour.
func styled(text string, colour fyne.ThemeColorName, bold bool) *widget.RichText {
	return widget.NewRichText(&widget.TextSegment{Text: text, Style: widget.RichTextStyle{ColorName: colour, TextStyle: fyne.TextStyle{Bold: bold}}})
}

func paragraph(text string, colour fyne.ThemeColorName) *widget.RichText {
	p := styled(text, colour, false)
	p.Wrapping = fyne.TextWrapWord
	return p
}

func setText(target *widget.RichText, text string, colour fyne.ThemeColorName) {
	segment := target.Segments[0].(*widget.TextSegment)
	if segment.Text != text || segment.Style.ColorName != colour {
		segment.Text, segment.Style.ColorName = text, colour
		target.Refresh()
	}
}

func heading(text string) *widget.RichText { return styled(text, theme.ColorNameForeground, true) }

func oneLine(text string) *widget.Label {
	label := widget.NewLabel(text)
	label.Truncation = fyne.TextTruncateEllipsis
	return label
}

// tight stacks texts without the gaps that their own padding would leave.
func tight(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedVBoxLayout(-10), objects...)
}

// labelled puts a short label in a column of fixed width, beside its content.
func labelled(label string, content fyne.CanvasObject) fyne.CanvasObject {
	return container.NewBorder(nil, nil, column(116, styled(label, colourMuted, false)), nil, content)
}

func column(width float32, content fyne.CanvasObject) *fyne.Container {
	return container.NewGridWrap(fyne.NewSize(width, content.MinSize().Height), content)
}

func margins(size float32, content fyne.CanvasObject) fyne.CanvasObject {
	return container.New(layout.NewCustomPaddedLayout(size, size, size, size), content)
}
