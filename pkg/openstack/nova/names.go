package nova

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"settle/pkg/lists"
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

// IndexOf lists those names.
func IndexOf(names []string) NameIndex {
	index := NameIndex{}
	for _, name := range names {
		index.Add(name)
	}
	return index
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
func (n NameIndex) Near(name string) (near phrase.Hint) {
	for _, key := range nameKeys(name) {
		for _, candidate := range n[key] {
			if len(near) < mostNearMisses && !slices.Contains(near, candidate) {
				near = append(near, candidate)
			}
		}
	}
	return near
}

// Aside names what a service has in place of a host that it lacks, for a message that goes on. It may be "".
func Aside(service string, near phrase.Hint) string {
	if len(near) == 0 {
		return ""
	}
	return fmt.Sprintf(" (%s has %s; names must match exactly)", service, phrase.List(near))
}

// unknownHost names the hosts that were probably meant: those of Near, or else one that it is a slip for, or else the nearest.
func unknownHost(services []Service, host string) error {
	text := fmt.Sprintf("nova has no nova-compute service on %q", host)
	hosts := lists.Map(services, func(s Service) string { return s.Host })
	near := IndexOf(hosts).Near(host)
	// A long domain would make any two hosts look alike.
	shortNames := lists.Map(hosts, ShortName)
	if meant := phrase.Misspelt(ShortName(host), shortNames); len(near) == 0 && meant != "" {
		near = phrase.HintAt(hosts[slices.Index(shortNames, meant)])
	}
	if len(near) > 0 {
		return fmt.Errorf("%s; names must match exactly, and it has %s", text, phrase.List(near))
	}
	return errors.New(text + cmp.Or(phrase.HintAt(phrase.Nearest(host, hosts)).Clause(), ", or on any other host; check the region"))
}

// ShortName is a host's name without its domain. An address stays whole.
func ShortName(name string) string {
	if _, err := netip.ParseAddr(name); err == nil {
		return name
	}
	short, _, _ := strings.Cut(name, ".")
	return short
}
