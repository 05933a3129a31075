package conf

import (
	"fmt"
	"strings"
)

// suggestion returns a clause that offers the nearest candidate, or "" if none is near.
func suggestion(word string, candidates []string) string {
	word = strings.ToLower(word)
	best, least := "", len(word)/3+2
	for _, candidate := range candidates {
		d := editDistance(word, candidate)
		if len(word) >= 3 && (strings.Contains(candidate, word) || strings.Contains(word, candidate)) {
			d = min(d, 2)
		}
		if d < least {
			best, least = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// editDistance is Levenshtein's.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
