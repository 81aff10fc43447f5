package phrase

import (
	"slices"
	"strings"

	"settle/pkg/lists"
)

// Hint is the names that a user may have meant, nearest first. An empty one is worded as "".
type Hint []string

// HintAt is the Hint of one name, which may be "".
func HintAt(name string) Hint {
	return slices.DeleteFunc(Hint{name}, func(name string) bool { return name == "" })
}

// Clause words the hint for the end of a message.
func (h Hint) Clause() string { return h.between("; ", "") }

// Aside words the hint for a message that goes on.
func (h Hint) Aside() string { return h.between(" (", ")") }

func (h Hint) between(start, end string) string {
	switch len(h) {
	case 0:
		return ""
	case 1:
		return start + "the nearest is " + h[0] + end
	}
	return start + "the nearest are " + List(h) + end
}

// Near picks the names that typed may be a slip for, nearest first, and then those that contain it.
func Near(typed string, names []string) (near Hint) {
	const most = 3
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for len(near) < most {
		name := Misspelt(typed, names)
		if name == "" {
			break
		}
		near, names = append(near, name), lists.Keep(names, func(other string) bool { return other != name })
	}
	near = append(near, lists.Keep(names, func(name string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(typed)) })...)
	return near[:min(len(near), most)]
}

// Nearest returns the candidate that the fewest edits turn word into, ignoring letter case, or "" if there is none.
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(Shorten(word))
	nearest, fewest := "", 0
	for _, candidate := range candidates {
		if edits := editDistance(word, strings.ToLower(candidate)); nearest == "" || edits < fewest {
			nearest, fewest = candidate, edits
		}
	}
	return nearest
}

// Misspelt returns the candidate that word is probably a slip for, or "" if none is close: at most one edit in
// three letters, or the same but for whole words at either end, as timeout is for wait_timeout.
func Misspelt(word string, candidates []string) string {
	word = strings.ToLower(Shorten(word))
	return Nearest(word, slices.DeleteFunc(slices.Clone(candidates), func(candidate string) bool {
		candidate = strings.ToLower(candidate)
		fewEdits := editDistance(word, candidate) <= max(len(word), len(candidate))/3
		return !fewEdits && !holdsWords(word, candidate) && !holdsWords(candidate, word)
	}))
}

func holdsWords(name, part string) bool {
	return strings.Contains("_"+name+"_", "_"+part+"_")
}

// editDistance counts insertions, deletions, replacements and swaps of two neighbours.
func editDistance(from, to string) int {
	var beforeLast, last []int
	for i := range len(from) + 1 {
		row := make([]int, len(to)+1)
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case from[i-1] == to[j-1]:
				row[j] = last[j-1]
			case i > 1 && j > 1 && from[i-1] == to[j-2] && from[i-2] == to[j-1]:
				row[j] = 1 + min(beforeLast[j-2], last[j], row[j-1])
			default:
				row[j] = 1 + min(last[j-1], last[j], row[j-1])
			}
		}
		beforeLast, last = last, row
	}
	return last[len(to)]
}
