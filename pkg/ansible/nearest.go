package ansible

import "strings"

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

func editDistance(from, to string) int {
	row := make([]int, len(to)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(from) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(to) {
			if from[i] != to[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(to)]
}
