package display

import (
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// A Table has a header and rows. Its cells may be coloured, and are shown as they are, so untrusted text must go through Line.
type Table struct {
	Header []string
	Rows   [][]string
}

// NewTable makes one with no rows yet.
func NewTable(header ...string) *Table { return &Table{Header: header} }

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Columns aligns the cells, with at least gap spaces between them.
func (t *Table) Columns(gap int) string {
	writer := t.writer()
	style := writer.Style()
	style.Options = table.OptionsNoBordersAndSeparators
	style.Box.PaddingLeft, style.Box.PaddingRight = "", strings.Repeat(" ", gap)
	writer.SuppressTrailingSpaces()
	return writer.Render() + "\n"
}

// Markdown centres every column but the first.
func (t *Table) Markdown() string {
	writer := t.writer()
	var columns []table.ColumnConfig
	for number := 2; number <= len(t.Header); number++ {
		columns = append(columns, table.ColumnConfig{Number: number, Align: text.AlignCenter})
	}
	writer.SetColumnConfigs(columns)
	return writer.RenderMarkdown() + "\n"
}

func (t *Table) writer() table.Writer {
	writer := table.NewWriter()
	writer.SetStyle(table.StyleLight)
	writer.Style().Format.Header = text.FormatDefault
	writer.AppendHeader(rowOf(t.Header))
	for _, cells := range t.Rows {
		writer.AppendRow(rowOf(cells))
	}
	return writer
}

func rowOf(cells []string) (row table.Row) {
	for _, cell := range cells {
		row = append(row, cell)
	}
	return row
}
