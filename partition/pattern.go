package partition

// pattern is the right side of "like": characters, and the two wildcards.
type pattern []rune

const (
	anyOne rune = -1 - iota // _
	anyRun                  // %
)

func parsePattern(s string) pattern {
	var p pattern
	runes := []rune(s)
	for i := 0; i < len(runes); i++ {
		r := runes[i]
		switch {
		case r == '\\' && i+1 < len(runes):
			i++
			r = runes[i]
		case r == '_':
			r = anyOne
		case r == '%':
			r = anyRun
		}
		p = append(p, r)
	}
	return p
}

// match backtracks to the latest % only, which suffices, so no pattern takes
// exponential time.
func (p pattern) match(value string) bool {
	text := []rune(value)
	at, next := 0, 0 // in text and in p
	retryAt, retryNext := 0, -1
	for at < len(text) {
		switch {
		case next < len(p) && p[next] == anyRun:
			next++
			retryAt, retryNext = at, next
		case next < len(p) && (p[next] == anyOne || p[next] == text[at]):
			at, next = at+1, next+1
		case retryNext >= 0:
			retryAt++
			at, next = retryAt, retryNext
		default:
			return false
		}
	}
	for next < len(p) && p[next] == anyRun {
		next++
	}
	return next == len(p)
}
