package report

import (
	"fmt"
	"slices"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A matrix has a column for each cluster and a row for each check that ran.
type matrix struct {
	columns []result.Cluster
	rows    []row
	// own counts the rows of the user's own fixtures.
	own int
}

type row struct {
	check result.Check
	cells []cell
}

type cell struct {
	status  status
	results []*result.Result
}

func newMatrix(r *result.Report) matrix {
	columnOf := map[result.Target]int{}
	for i, cluster := range r.Clusters {
		columnOf[cluster.Target()] = i
	}
	cells := map[string][]cell{}
	for i := range r.Results {
		one := &r.Results[i]
		column, listed := columnOf[one.Target()]
		if !listed {
			continue
		}
		if cells[one.Check] == nil {
			cells[one.Check] = make([]cell, len(r.Clusters))
		}
		c := &cells[one.Check][column]
		c.status, c.results = max(c.status, statusOf(one)), append(c.results, one)
	}
	m := matrix{columns: r.Clusters}
	for _, check := range r.Checks {
		for i := range cells[check.ID] {
			if c := &cells[check.ID][i]; c.status == notRun && r.Clusters[i].Error != "" {
				c.status = inconclusive
			}
		}
		if cells[check.ID] != nil {
			m.rows = append(m.rows, row{check, cells[check.ID]})
			if plan.IsOwn(check.ID) {
				m.own++
			}
		}
	}
	return m
}

// A briefRow is one check, or sums up several.
type briefRow struct {
	label    string
	statuses []status
}

// maxDamagedRows bounds, for each suite, the rows that checks get for failing.
const maxDamagedRows = 8

// brief gives the headline checks and those that failed, and sums up the rest by suite.
func (m matrix) brief() []briefRow {
	var suites set[string]
	rowsOf := map[string][]row{}
	for _, r := range m.rows {
		suite := result.SuiteOf(r.check.ID)
		suites.add(suite)
		rowsOf[suite] = append(rowsOf[suite], r)
	}
	var brief []briefRow
	for _, suite := range suites.items {
		var shown, damaged, untold, rest []row
		for _, r := range rowsOf[suite] {
			switch {
			case m.isHeadline(r):
				shown = append(shown, r)
			case slices.ContainsFunc(r.cells, func(c cell) bool { return c.status.damaged() }):
				damaged = append(damaged, r)
			case r.worst() == inconclusive:
				untold = append(untold, r)
			default:
				rest = append(rest, r)
			}
		}
		// Warnings must not crowd out a failure.
		slices.SortStableFunc(damaged, func(a, b row) int { return int(b.worst() - a.worst()) })
		own := min(len(damaged), maxDamagedRows)
		shown = append(shown, damaged[:own]...)
		for _, r := range shown {
			brief = append(brief, m.sum("", r))
		}
		if more := damaged[own:]; len(more) > 0 {
			brief = append(brief, m.sum(fmt.Sprintf("%s: %d more with findings", suite, len(more)), more...))
		}
		if len(untold) > 0 {
			brief = append(brief, m.sum(fmt.Sprintf("%s: %d not judged", suite, len(untold)), untold...))
		}
		if len(rest) > 0 && len(shown)+len(untold) > 0 {
			brief = append(brief, m.sum(fmt.Sprintf("%s: %d other checks", suite, len(rest)), rest...))
		} else if len(rest) > 0 {
			brief = append(brief, m.sum(fmt.Sprintf("%s: %d checks", suite, len(rest)), rest...))
		}
	}
	return brief
}

// isHeadline says that a check has a row even if it passes. The user's own fixtures do, unless they are many.
func (m matrix) isHeadline(r row) bool {
	return r.check.Headline && (m.own <= maxDamagedRows || !plan.IsOwn(r.check.ID))
}

func (r row) worst() status {
	worst := notRun
	for _, c := range r.cells {
		worst = max(worst, c.status)
	}
	return worst
}

// sum joins rows under a label. A single row keeps its check's ID.
func (m matrix) sum(label string, rows ...row) briefRow {
	if len(rows) == 1 {
		label = rows[0].check.ID
	}
	sum := briefRow{Line(label), make([]status, len(m.columns))}
	for _, r := range rows {
		for i, c := range r.cells {
			sum.statuses[i] = max(sum.statuses[i], c.status)
		}
	}
	return sum
}

// A band is the columns from first up to end, which share a back end and gates.
type band struct {
	name       string
	first, end int
}

func (m matrix) bands() []band {
	var bands []band
	for i, cluster := range m.columns {
		name := Line(setting(cluster.Target()))
		if i == 0 || bands[len(bands)-1].name != name {
			bands = append(bands, band{name: name, first: i})
		}
		bands[len(bands)-1].end = i + 1
	}
	return bands
}

func setting(target result.Target) string { return target.Backend + ", gates " + target.Gates }

// legend lists the statuses that the rows use.
func legend(rows []briefRow) []look {
	var used []look
	for s := failed; s > notRun; s-- {
		if slices.ContainsFunc(rows, func(r briefRow) bool { return slices.Contains(r.statuses, s) }) {
			used = append(used, looks[s])
		}
	}
	return used
}
