package servicewait

import (
	"net/netip"
	"slices"
	"strings"
)

const mostNearMisses = 5

// nameIndex finds the listed names that were probably meant. It keeps only a few names under each key,
// so that a look-up takes the same time on a cloud of any size.
type nameIndex map[nameKey][]string

type nameKey struct {
	folded string
	short  bool
}

// nameKeys gives the closest kind of match first.
func nameKeys(name string) []nameKey {
	folded := strings.ToLower(name)
	if _, err := netip.ParseAddr(name); err == nil {
		return []nameKey{{folded, false}}
	}
	short, _, _ := strings.Cut(folded, ".")
	return []nameKey{{folded, false}, {short, true}}
}

func (n nameIndex) add(name string) {
	for _, key := range nameKeys(name) {
		if len(n[key]) < mostNearMisses {
			n[key] = append(n[key], name)
		}
	}
}

func (n nameIndex) near(name string) []string {
	var near []string
	for _, key := range nameKeys(name) {
		for _, candidate := range n[key] {
			if len(near) < mostNearMisses && !slices.Contains(near, candidate) {
				near = append(near, candidate)
			}
		}
	}
	return near
}
