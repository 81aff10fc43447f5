package ansible

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// Usage is the text of --help.
func (m Module) Usage() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n\nUsage: %s [ARGS_FILE]\n\n", m.Name, m.Summary, m.Name)
	text.WriteString("Reads a JSON object of options from ARGS_FILE or standard input, and prints one JSON result.\n")
	fmt.Fprintf(&text, "For details, run: ansible-doc settle.infra.%s\n\nOptions:\n", m.Name)
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, option := range m.Options() {
		note := ""
		if option.Required {
			note = "required"
		} else if option.Default != nil {
			note = "default " + *option.Default
		}
		_, _ = fmt.Fprintf(table, "  %s\t%s\t%s\n", option.Name, option.Type, note)
	}
	_ = table.Flush()
	return text.String()
}
