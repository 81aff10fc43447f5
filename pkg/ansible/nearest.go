package ansible

import (
	"slices"
	"strings"
)

// Nearest returns the candidate that the fewest edits turn word into, ignoring letter case, or "" if there is none.
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(shorten(word))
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
	word = strings.ToLower(shorten(word))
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
