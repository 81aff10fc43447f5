// Command bench measures the modules beside the Python ones that they replace, and prints Markdown tables.
// docs/reference/performance.md has the method. Each system adds its cases in a file of its own; kube.go is an example.
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"

	"settle/tests/lab"
)

var (
	only   = flag.String("only", "", "run the cases whose name matches this regular expression")
	rounds = flag.Int("rounds", 20, "how many times to measure each case")
	chart  = flag.String("chart", "", "write the comparisons to this SVG file")
)

// eachCase runs a case's work if -only matches its name.
type eachCase = func(name string, work func(lab.T))

// tables are cases with columns of their own. Each prints its header and its rows.
var tables []func(each eachCase)

func main() {
	flag.Parse()
	lab.Run(func(t lab.T) {
		filter, err := regexp.Compile(*only)
		lab.Must(t, err)
		each := func(name string, work func(lab.T)) {
			if filter.MatchString(name) {
				lab.Part(t, work)
			}
		}
		var costs []cost
		header(costColumns...)
		for _, c := range comparisons {
			each(c.Name, func(t lab.T) {
				costs = append(costs, c.measure(t))
				row(costs[len(costs)-1].cells()...)
			})
		}
		header(overheadColumns...)
		for _, c := range costs {
			row(c.overheadCells()...)
		}
		header("Wait", "From ready to return, ms")
		for _, w := range waits {
			each(w.Name, func(t lab.T) { row(w.cells(t)...) })
		}
		header("At ten times the usual size", "Process, ms", "Peak memory, MB")
		for _, s := range scales {
			each(s.Name, func(t lab.T) {
				took, peak := s.measure(t)
				row(s.Name, took.String(), megabytes(peak))
			})
		}
		header("In a large inventory", "Settle, ms", "Peer, ms", "Faster")
		each(largeInventory, measureLargeInventory)
		for _, table := range tables {
			table(each)
		}
		if *chart != "" {
			lab.Must(t, os.WriteFile(*chart, []byte(drawChart(costs)), 0o644))
		}
	})
}

func header(columns ...string) {
	fmt.Println()
	row(columns...)
	for range columns {
		fmt.Print("|---")
	}
	fmt.Println("|")
}

func row(cells ...string) {
	for _, cell := range cells {
		fmt.Print("| ", cell, " ")
	}
	fmt.Println("|")
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f", float64(bytes)/1e6) }
