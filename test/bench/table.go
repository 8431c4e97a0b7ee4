package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// printTable prints Markdown. The first row holds the headings, and a column with nothing under its heading is left out.
func printTable(title string, rows ...[]string) {
	fmt.Printf("\n### %s\n\n", title)
	for i, row := range rows {
		var cells []string
		for column, cell := range row {
			if slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
				cells = append(cells, cell)
			}
		}
		fmt.Printf("| %s |\n", strings.Join(cells, " | "))
		if i == 0 {
			fmt.Println(strings.Repeat("|---", len(cells)) + "|")
		}
	}
}

// printTimings prints each contender with its ratios to the first, which is Assay, and its memory if that was sampled.
func printTimings(title string, timings []timing) {
	rows := [][]string{{"Contender", "Median", "Range", "Time ÷ the first's", "Goal", "Memory without the browser", "Memory ÷ the first's", "Goal"}}
	first := timings[0]
	for _, t := range timings {
		slower, larger := t.over(first), float64(t.memory)/float64(first.memory)
		row := []string{t.name, seconds(t.median()), t.spread(), ratio(slower), atLeast(slower, t.goal.time), "", "", atLeast(larger, t.goal.memory)}
		if t.memory > 0 {
			row[5] = mebibytes(t.memory)
		}
		if t.goal.memory > 0 {
			row[6] = ratio(larger)
		}
		rows = append(rows, row)
	}
	printTable(title, rows...)
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", 1000*d.Seconds()) }

func mebibytes(kibibytes int) string { return fmt.Sprintf("%d MiB", kibibytes>>10) }

func ratio(quotient float64) string { return fmt.Sprintf("%.2f×", quotient) }

// atLeast says whether a ratio meets its goal. A goal of 0 is none.
func atLeast(quotient, least float64) string {
	if least == 0 {
		return ""
	}
	return fmt.Sprintf("%g×: %s", least, outcome(quotient >= least))
}

// atMost says whether a figure is within its limit.
func atMost(figure, most float64, unit string) string {
	return fmt.Sprintf("at most %s: %s", strings.TrimSpace(fmt.Sprintf("%g %s", most, unit)), outcome(figure <= most))
}

func outcome(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}
