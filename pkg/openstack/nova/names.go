package nova

import (
	"net/netip"
	"slices"
	"strings"

	"settle/pkg/phrase"
)

const mostNearMisses = 5

// NameIndex finds the listed names that were probably meant. It keeps only a few names under each key,
// so that a look-up takes the same time on a cloud of any size.
type NameIndex map[nameKey][]string

type nameKey struct {
	folded string
	short  bool
}

// nameKeys gives the closest kind of match first.
func nameKeys(name string) []nameKey {
	folded := strings.ToLower(name)
	return []nameKey{{folded, false}, {ShortName(folded), true}}
}

// Add lists a name.
func (n NameIndex) Add(name string) {
	for _, key := range nameKeys(name) {
		if len(n[key]) < mostNearMisses {
			n[key] = append(n[key], name)
		}
	}
}

// Near returns the listed names that differ from name only in letter case or domain.
func (n NameIndex) Near(name string) []string {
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

// NearHosts returns the hosts that were probably meant by a name that has no service: Near, or else one that it is a slip for.
func NearHosts(services []Service, name string) []string {
	index := NameIndex{}
	var hosts, shortNames []string
	for _, service := range services {
		index.Add(service.Host)
		hosts, shortNames = append(hosts, service.Host), append(shortNames, ShortName(service.Host))
	}
	if near := index.Near(name); len(near) > 0 {
		return near
	}
	// A long domain would make any two hosts look alike.
	if meant := phrase.Misspelt(ShortName(name), shortNames); meant != "" {
		return []string{hosts[slices.Index(shortNames, meant)]}
	}
	return nil
}

// ShortName is a host's name without its domain. An address stays whole.
func ShortName(name string) string {
	if _, err := netip.ParseAddr(name); err == nil {
		return name
	}
	short, _, _ := strings.Cut(name, ".")
	return short
}
