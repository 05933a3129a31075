package source

import (
	"container/list"
	"sync"
	"time"
)

// maxAttributes bounds the entries that a tree remembers, at about 200 bytes each.
const maxAttributes = 200_000

// question is a name in a directory, or with no name the whole directory.
type question struct{ dir, name string }

type answer struct {
	question question
	objects  []object
	expires  time.Time
	misses   int // lookups that a listing has been too old for
}

// weight is capped, so that a huge directory is not pushed out by the lookups
// that lead to it.
func (a *answer) weight() int { return min(2+len(a.objects), maxAttributes*2/3) }

// attributes remembers what a server said about its directories.
type attributes struct {
	ttl time.Duration

	mu      sync.Mutex
	answers map[question]*list.Element
	order   list.List // of *answer, least recently used first
	weight  int
}

func newAttributes(ttl time.Duration) *attributes {
	return &attributes{ttl: ttl, answers: map[question]*list.Element{}}
}

func (c *attributes) get(q question) ([]object, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.answers[q]
	if e == nil || !time.Now().Before(e.Value.(*answer).expires) {
		return nil, false
	}
	c.order.MoveToBack(e)
	return e.Value.(*answer).objects, true
}

func (c *attributes) put(q question, objects []object) {
	if c.ttl <= 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.answers[q]; old != nil {
		c.remove(old)
	}
	a := &answer{question: q, objects: objects, expires: time.Now().Add(c.ttl)}
	c.answers[q] = c.order.PushBack(a)
	for c.weight += a.weight(); c.weight > maxAttributes; {
		c.remove(c.order.Front())
	}
}

func (c *attributes) remove(e *list.Element) {
	a := c.order.Remove(e).(*answer)
	delete(c.answers, a.question)
	c.weight -= a.weight()
}

// worthListing notes a lookup that has no answer. It reports whether such
// lookups have by now cost as much as listing the directory again would, as
// when `ls -l` outlasts its listing. One that was never listed may be huge.
func (c *attributes) worthListing(dir string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.answers[question{dir: dir}]
	if e == nil {
		return false
	}
	a := e.Value.(*answer)
	a.misses++
	return a.misses > len(a.objects)/pageSize
}

// expire distrusts all that is known about a name.
func (c *attributes) expire(q question) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, q := range []question{q, {dir: q.dir}} {
		if e := c.answers[q]; e != nil {
			e.Value.(*answer).expires = time.Time{}
		}
	}
}
