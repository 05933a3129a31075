package partition

import "strings"

// outcomes is the set of SQL truth values that a condition can take. A file has
// exactly one; a directory has those that the files below it might have.
type outcomes uint8

const (
	isTrue outcomes = 1 << iota
	isFalse
	isUnknown
)

func truth(b bool) outcomes {
	if b {
		return isTrue
	}
	return isFalse
}

func (o outcomes) not() outcomes {
	return o&isUnknown | o&isTrue<<1 | o&isFalse>>1
}

func (o outcomes) and(p outcomes) outcomes {
	result := o&p&isTrue | (o|p)&isFalse
	if (o|p)&isUnknown != 0 && o != isFalse && p != isFalse {
		result |= isUnknown
	}
	return result
}

// subject is the file or directory that a condition is asked about.
type subject struct {
	pairs []Pair
	open  bool // deeper directories may add keys
}

// test applies a test to the value of a key, if it has one.
func (s subject) test(key string, test func(value string) outcomes) outcomes {
	p, ok := Find(s.pairs, key)
	switch {
	case !ok && s.open:
		return isTrue | isFalse | isUnknown
	case !ok || p.Null:
		return isUnknown
	}
	return test(p.Value)
}

type condition interface {
	eval(subject) outcomes
}

type allOf []condition

func (c allOf) eval(s subject) outcomes {
	result := isTrue
	for _, term := range c {
		result = result.and(term.eval(s))
	}
	return result
}

type anyOf []condition

func (c anyOf) eval(s subject) outcomes {
	none := isTrue
	for _, term := range c {
		none = none.and(term.eval(s).not())
	}
	return none.not()
}

type negation struct{ of condition }

func (c negation) eval(s subject) outcomes { return c.of.eval(s).not() }

type isNull struct{ key string }

func (c isNull) eval(s subject) outcomes {
	p, ok := Find(s.pairs, c.key)
	if !ok && s.open {
		return isTrue | isFalse
	}
	return truth(!ok || p.Null)
}

// relation is the set of orderings that make a comparison true.
type relation uint8

const (
	less relation = 1 << iota
	equal
	greater
)

// holds takes the result of a three-way comparison: -1, 0 or 1.
func (r relation) holds(order int) bool { return r&(less<<(order+1)) != 0 }

// mirrored is the relation with its two sides swapped.
func (r relation) mirrored() relation { return r&equal | r&less<<2 | r&greater>>2 }

type literal struct {
	text    string
	number  number
	numeric bool
}

type comparison struct {
	key      string
	relation relation
	literal  literal
}

func (c comparison) eval(s subject) outcomes {
	return s.test(c.key, func(value string) outcomes {
		if !c.literal.numeric {
			return truth(c.relation.holds(strings.Compare(value, c.literal.text)))
		}
		n, ok := parseNumber(value)
		if !ok {
			return isUnknown
		}
		return truth(c.relation.holds(n.compare(c.literal.number)))
	})
}

type like struct {
	key     string
	pattern pattern
}

func (c like) eval(s subject) outcomes {
	return s.test(c.key, func(value string) outcomes { return truth(c.pattern.match(value)) })
}
