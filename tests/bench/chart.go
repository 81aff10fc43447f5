package main

import (
	"fmt"
	"html"
	"strings"
)

// drawChart shows each comparison's medians as two bars on one linear scale.
func drawChart(costs []cost) string {
	const width, longest, top, pitch = 760, 600, 56, 68
	slowest := 0.0
	for _, c := range costs {
		slowest = max(slowest, c.peer.took.median())
	}
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="16" y="26" font-size="15" font-weight="bold">What one more unchanged task costs (median)</text>
`, width, top+pitch*len(costs))
	bar := func(y int, milliseconds float64, colour, label string) {
		length := milliseconds / slowest * longest
		fmt.Fprintf(&svg, `<rect x="16" y="%d" width="%.1f" height="16" fill="%s"/><text x="%.1f" y="%d">%s</text>`+"\n",
			y, length, colour, length+22, y+13, label)
	}
	for i, c := range costs {
		y, ours, peer := top+pitch*i, c.ours.took.median(), c.peer.took.median()
		fmt.Fprintf(&svg, `<text x="16" y="%d" font-weight="bold">%s</text>`+"\n", y, html.EscapeString(c.Name))
		bar(y+7, peer, "#a6adb5", fmt.Sprintf("Python, %.0f ms", peer))
		bar(y+26, ours, "#0b6bcb", fmt.Sprintf("Settle, %.0f ms (Ansible's floor is %.0f)", ours, c.floor.median()))
	}
	return svg.String() + "</svg>\n"
}
