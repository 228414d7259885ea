package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/kubeskew/kubeskew/framework/display"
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
	label string
	cells []briefCell
}

type briefCell struct {
	status status
	// count is the number of checks with that status, if the row stands for others too. It is 0 otherwise.
	count int
}

// mark is the count, if the cell has one, or else the status' own mark.
func (c briefCell) mark(own string) string {
	if c.count > 0 {
		return strconv.Itoa(c.count)
	}
	return own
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
		var shown, damaged, untold, excluded, inapplicable, rest []row
		for _, r := range rowsOf[suite] {
			switch {
			case m.isHeadline(r):
				shown = append(shown, r)
			case slices.ContainsFunc(r.cells, func(c cell) bool { return c.status.damaged() }):
				damaged = append(damaged, r)
			case r.worst() == inconclusive:
				untold = append(untold, r)
			case r.isExcluded():
				excluded = append(excluded, r)
			case r.worst() != passed:
				inapplicable = append(inapplicable, r)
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
		summarize := func(label string, rows []row) {
			if len(rows) > 0 {
				brief = append(brief, m.sum(fmt.Sprintf("%s: %d %s", suite, len(rows), label), rows...))
			}
		}
		summarize("more with findings", damaged[own:])
		summarize("not judged", untold)
		if len(rest) < len(rowsOf[suite]) {
			summarize("other checks", rest)
		} else {
			summarize("checks", rest)
		}
		summarize("excluded", withoutPasses(excluded))
		summarize("not applicable", inapplicable)
	}
	return brief
}

// hasAnswers says that some check passed or showed damage.
func (m matrix) hasAnswers() bool {
	isAnswer := func(c cell) bool { return c.status == passed || c.status.damaged() }
	return slices.ContainsFunc(m.rows, func(r row) bool { return slices.ContainsFunc(r.cells, isAnswer) })
}

// worstRows gives the first few checks that fail, headline checks first.
func (m matrix) worstRows() (rows []briefRow) {
	const most = 5
	for _, headline := range []bool{true, false} {
		for _, r := range m.rows {
			if len(rows) < most && r.worst() == failed && m.isHeadline(r) == headline {
				rows = append(rows, m.sum("", r))
			}
		}
	}
	return rows
}

var totalLabels = map[status]string{
	failed: "checks that fail", inconclusive: "checks not judged", known: "checks in the baseline",
	warned: "checks that warn", passed: "checks that pass",
}

// totals has a row for each status that some check has, with the number of those checks on each cluster.
func (m matrix) totals() (rows []briefRow) {
	for s := failed; s >= passed; s-- {
		total := briefRow{label: totalLabels[s], cells: make([]briefCell, len(m.columns))}
		for _, r := range m.rows {
			for column, c := range r.cells {
				if c.status == s {
					total.cells[column] = briefCell{s, total.cells[column].count + 1}
				}
			}
		}
		if slices.ContainsFunc(total.cells, func(c briefCell) bool { return c.count > 0 }) {
			rows = append(rows, total)
		}
	}
	return rows
}

// isExcluded says that the check was declined or left out, if only for one kind or version.
func (r row) isExcluded() bool {
	return slices.ContainsFunc(r.cells, func(c cell) bool { return c.isExcluded() })
}

func (c cell) isExcluded() bool {
	return slices.ContainsFunc(c.results, func(r *result.Result) bool { return r.Reason == result.Excluded })
}

// withoutPasses keeps a pass in one kind from standing for another that was excluded.
func withoutPasses(rows []row) []row {
	for i := range rows {
		rows[i].cells = slices.Clone(rows[i].cells)
		for j, c := range rows[i].cells {
			if c.isExcluded() {
				rows[i].cells[j].status = notApplicable
			}
		}
	}
	return rows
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
	sum := briefRow{label: display.Line(label)}
	for column := range m.columns {
		var total briefCell
		for _, r := range rows {
			status := r.cells[column].status
			total.status = max(total.status, status)
			if status == passed {
				total.count++
			}
		}
		if total.status != passed || total.count == len(rows) {
			total.count = 0
		}
		sum.cells = append(sum.cells, total)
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
		name := display.Line(setting(cluster.Target()))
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
	has := func(wanted func(briefCell) bool) bool {
		return slices.ContainsFunc(rows, func(r briefRow) bool { return slices.ContainsFunc(r.cells, wanted) })
	}
	var used []look
	for s := failed; s > notRun; s-- {
		if has(func(c briefCell) bool { return c.status == s && c.count == 0 }) {
			used = append(used, looks[s])
		}
	}
	if has(func(c briefCell) bool { return c.count > 0 }) {
		used = append(used, look{Mark: "a number", Meaning: "so many passed, and the rest did not apply"})
	}
	return used
}
